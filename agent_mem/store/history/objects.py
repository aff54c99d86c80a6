"""Small pieces that all code which reads or writes git objects with dulwich needs."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from stat import S_IFREG
from typing import Any

from dulwich.file import FileLocked
from dulwich.object_store import DiskObjectStore
from dulwich.objects import ObjectID
from dulwich.repo import Repo

FILE_MODE = S_IFREG | 0o644


def object_id(text: str) -> ObjectID:
    return ObjectID(text.encode())


def retry_on_stale_lock(action: Callable[[], object]) -> None:
    """dulwich's `*.lock` files outlive a killed process. Under our lock, only a passing `git` can own one."""
    deadline = time.monotonic() + 0.5
    while True:
        try:
            action()
            return
        except FileLocked as locked:
            with suppress(FileNotFoundError):
                if time.monotonic() > deadline or time.time() - os.path.getmtime(locked.lockfilename) > 2:
                    os.remove(locked.lockfilename)
            time.sleep(0.02)
        except OSError as error:
            _abort_open_files(error)
            raise


def _abort_open_files(error: OSError) -> None:
    """When its last write fails, dulwich keeps the lock file, and prints a traceback as it is collected."""
    trace = error.__traceback__
    while trace:
        file: Any = trace.tb_frame.f_locals.get("self")
        if type(file).__module__ == "dulwich.file" and hasattr(file, "abort"):
            # The first try fails on the same write, but closes the file.
            with suppress(OSError):
                file.abort()
            file.abort()
        trace = trace.tb_next


def close_packs(holder: Repo | DiskObjectStore) -> None:
    # The error from a corrupt pack keeps a view of its mapping, which then closes when that error is dropped.
    with suppress(BufferError):
        holder.close()


def remove_git_file(path: str) -> None:
    """Removes a file if it exists, even a read-only one."""
    with suppress(FileNotFoundError):
        # git's objects are read-only, and Windows refuses to remove such files.
        os.chmod(path, 0o600)
        os.remove(path)
