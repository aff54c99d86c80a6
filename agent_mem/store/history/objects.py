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
_MAX_CACHED_BYTES = 8 * 2**20


class PackMemory:
    """Bounds the memory that reading takes. Each open pack keeps its pages mapped, and caches up to 96 MiB."""

    def __init__(self, objects: DiskObjectStore) -> None:
        self._objects, self._size = objects, 0

    def count(self, size: int) -> None:
        """Counts the bytes of an object that was just read, and closes the packs once those add up."""
        self._size += size
        if self._size >= _MAX_CACHED_BYTES:
            close_packs(self._objects)
            self._size = 0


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
