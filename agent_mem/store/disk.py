"""Writes that survive a crash, and detecting that a file has changed without reading it."""

import errno
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

BINARY = getattr(os, "O_BINARY", 0)
STAGED = ".amem-tmp"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# A virus scanner or a search indexer opens each new file, and is done with it well within this time.
_HOLD_SECONDS = 2.0

Result = TypeVar("Result")


def may_be_held(error: OSError) -> bool:
    """Whether the cause may be that another program has the file open. Windows reports that as a denied access."""
    return os.name == "nt" and isinstance(error, PermissionError)


def retry_while_held(action: Callable[[], Result]) -> Result:
    """Runs `action`, and retries it for a short time if another program may have its file open."""
    deadline = time.monotonic() + _HOLD_SECONDS
    while True:
        try:
            return action()
        except OSError as error:
            if not may_be_held(error) or time.monotonic() > deadline:
                raise
        time.sleep(0.02)


def read_bytes(path: str) -> bytes | None:
    """Returns the file's content, or None if there is no such file."""
    return retry_while_held(lambda: _read_once(path))


def _read_once(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except PermissionError:
        # This is Windows' error for a folder.
        if os.path.isdir(path):
            return None
        raise


def os_text(data: bytes) -> str:
    """Decodes any bytes without loss. `os.fsdecode` does so too, except on Windows, where it refuses invalid UTF-8."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def os_bytes(text: str) -> bytes:
    """Reverses `os_text`."""
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")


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
        move(staged, path)
    finally:
        discard(staged)


def move(source: str, target: str) -> None:
    """Renames a file or folder, in place of any file that has the name. An error names the target."""
    try:
        retry_while_held(lambda: os.replace(source, target))
    except PermissionError as error:
        error.filename, error.filename2 = target, None
        raise


def remove(path: str) -> None:
    """Removes the file if it exists, even a read-only one."""
    with suppress(FileNotFoundError, NotADirectoryError):
        # Windows refuses to remove a read-only file, and git's objects are such files.
        if os.name == "nt" and not os.access(path, os.W_OK) and not os.path.islink(path):
            os.chmod(path, 0o600)
        retry_while_held(lambda: os.remove(path))


def remove_or_empty(path: str) -> None:
    """Removes the file. A program that has it open may prevent that, but still let it be emptied."""
    try:
        remove(path)
    except OSError as error:
        if not may_be_held(error):
            raise
        os.truncate(path, 0)


def discard(path: str) -> None:
    """Removes a file that does no harm if it stays, so that its removal cannot fail a command that is done."""
    with suppress(OSError):
        remove(path)


def remove_folder(folder: str, *, ignore_errors: bool = False) -> None:
    """Removes the folder and all in it, even read-only files."""
    from shutil import rmtree

    def try_again(action: object, path: str, failure: tuple[object, BaseException, object]) -> None:
        if action is os.unlink:
            discard(path) if ignore_errors else remove(path)
        elif not ignore_errors:
            raise failure[1]

    rmtree(folder, onerror=try_again)


def keep_permissions(old: str, new: str) -> None:
    with suppress(FileNotFoundError):
        os.chmod(new, os.stat(old).st_mode & 0o777)


def append(path: str, data: bytes) -> None:
    """Appends and syncs the data. On a full disk or Ctrl-C, the file is cut back to its old size."""
    descriptor = retry_while_held(lambda: os.open(path, os.O_WRONLY | os.O_APPEND | BINARY))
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


def changed_ns(stat: os.stat_result) -> int:
    """Returns when the file last changed. On Windows, the ctime is only the time at which it was made."""
    return max(stat.st_ctime_ns, stat.st_mtime_ns) if os.name == "nt" else stat.st_ctime_ns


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
