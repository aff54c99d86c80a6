"""Helpers shared by the code that reads and writes git objects with dulwich."""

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

from agent_mem.store import disk

FILE_MODE = S_IFREG | 0o644


def object_id(text: str) -> ObjectID:
    return ObjectID(text.encode())


def retry_on_stale_lock(action: Callable[[], object]) -> None:
    """Runs `action`, and retries it if a `*.lock` file is in the way, removing the file once it looks stale.

    A killed process leaves such files behind. While we hold the store's lock, only a short-lived `git` can own one.
    """
    deadline = time.monotonic() + 0.5
    while True:
        try:
            disk.retry_while_held(action)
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
    """Aborts the files that dulwich was writing when `error` was raised.

    After a failed write, dulwich keeps the lock file, and prints a traceback when the file is garbage-collected.
    """
    trace = error.__traceback__
    while trace:
        file: Any = trace.tb_frame.f_locals.get("self")
        if type(file).__module__ == "dulwich.file" and hasattr(file, "abort"):
            # The first call fails on the same write, but closes the file. The second removes the lock file.
            with suppress(OSError):
                file.abort()
            file.abort()
        trace = trace.tb_next


def close_packs(holder: Repo | DiskObjectStore) -> None:
    """Closes the open pack files."""
    # An exception from a corrupt pack can hold a view of the pack's memory map. The map then closes when it is freed.
    with suppress(BufferError):
        holder.close()
