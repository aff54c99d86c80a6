"""Stores fixed-size records with 64-bit keys in `.local/`. The files are append-only, so readers need no lock."""

import io
import os
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent_mem.store.lock import StoreBusyError, hold_lock
from agent_mem.store.store import Store

Integers = NDArray[np.int64]
Records = NDArray[Any]

_WAIT_SECONDS = 2.0


class KeyedFile:
    """One file of records. Records that cannot be written are kept in memory for as long as this object lives.

    The file stays open, so if `purge` deletes it, records that are added later are deleted with it.
    """

    def __init__(self, store: Store, name: str, fields: list[Any]) -> None:
        self._store = store
        self.layout = np.dtype([("key", "<i8"), *fields])
        self._unsaved = np.empty(0, self.layout)
        self._file: io.FileIO | None = None
        path = store.local(f"vectors/{name}")
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            self._file = io.FileIO(path, "a+")
        except OSError:
            with suppress(OSError):
                self._file = io.FileIO(path)

    def close(self) -> None:
        if self._file:
            self._file.close()

    @property
    def is_writable(self) -> bool:
        return bool(self._file and self._file.writable())

    def _saved_count(self) -> int:
        return os.fstat(self._file.fileno()).st_size // self.layout.itemsize if self._file else 0

    def records(self) -> Records:
        """Returns all records, including those that other processes have added."""
        if not self._file or not (count := self._saved_count()):
            return self._unsaved
        saved = np.asarray(np.memmap(self._file, self.layout, "r", shape=(count,)))
        return np.concatenate((saved, self._unsaved)) if len(self._unsaved) else saved

    def add(self, records: Records) -> None:
        if self._file and self.is_writable:
            with suppress(OSError, StoreBusyError), hold_lock(self._store, _WAIT_SECONDS):
                # A writer that was killed, or ran out of space, may have left part of a record.
                if self._file.seek(0, os.SEEK_END) % self.layout.itemsize:
                    self._file.truncate(self._saved_count() * self.layout.itemsize)
                records = records[self._file.write(records.tobytes()) // self.layout.itemsize :]
        self._unsaved = np.concatenate((self._unsaved, records))


def positions_of(keys: Integers, records: Records) -> Integers:
    """Returns the position of each key among the records, or -1 for a key that is missing."""
    if not len(records):
        return np.full(len(keys), -1)
    known = np.ascontiguousarray(records["key"])
    order = np.argsort(known)
    positions = order[np.searchsorted(known[order], keys).clip(max=len(known) - 1)]
    return np.where(known[positions] == keys, positions, -1)
