"""Writes that survive a crash, and detecting that a file has changed without reading it."""

import errno
import os
import time
from contextlib import suppress

BINARY = getattr(os, "O_BINARY", 0)
STAGED = ".amem-tmp"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def read_bytes(path: str) -> bytes | None:
    """Returns the file's content, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def write_new(path: str, data: bytes, *, durable: bool = True) -> None:
    with open(path, "wb") as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def replace_file(path: str, data: bytes, *, durable: bool = True) -> None:
    """Replaces the file atomically. A symbolic link is followed, and the file keeps its permissions."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    staged = f"{path}.{os.urandom(4).hex()}{STAGED}"
    try:
        write_new(staged, data, durable=durable)
        keep_permissions(path, staged)
        os.replace(staged, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(staged)


def keep_permissions(old: str, new: str) -> None:
    with suppress(FileNotFoundError):
        os.chmod(new, os.stat(old).st_mode & 0o777)


def append(path: str, data: bytes) -> None:
    """Appends and syncs the data. On a full disk or Ctrl-C, the file is cut back to its old size."""
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | BINARY)
    size = os.fstat(descriptor).st_size
    try:
        while data:
            data = data[os.write(descriptor, data) :]
        os.fsync(descriptor)
    except BaseException:
        os.ftruncate(descriptor, size)
        raise
    finally:
        os.close(descriptor)


def sync_folder(folder: str) -> None:
    # Windows cannot open a folder, and does not need to.
    if os.name != "nt":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def signature(stat: os.stat_result) -> str:
    """Returns a string that changes whenever the file does."""
    return f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_ino}"


def settled_signature(stat: os.stat_result) -> str:
    """Returns the signature, or an empty string if the file is so new that a second change could get the same one."""
    tick = 10**7 if stat.st_mtime_ns % 10**9 else 2 * 10**9
    return "" if 0 <= time.time_ns() - stat.st_mtime_ns < tick else signature(stat)


def now() -> int:
    """Returns the time in milliseconds since 1970."""
    return time.time_ns() // 10**6
