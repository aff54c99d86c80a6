"""One writer at a time. The lock is the operating system's, taken through SQLite, so it dies with its holder."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from agent_mem.errors import AmemError
from agent_mem.store.local_files import LOCK
from agent_mem.store.store import Store

WAIT_SECONDS = 30.0


class StoreBusyError(AmemError):
    pass


@contextmanager
def hold_lock(store: Store, wait: float = WAIT_SECONDS, name: str = LOCK) -> Iterator[None]:
    """Holds the lock for the block, waiting up to `wait` seconds for it."""
    store.prepare_local()
    path = store.local(name)
    # The file is emptied, or SQLite would try to read a damaged one and replay any journal beside it.
    if os.path.exists(path) and os.path.getsize(path):
        os.truncate(path, 0)
    if not os.access(path if os.path.exists(path) else store.local(""), os.W_OK):
        raise PermissionError(13, "The store is read-only", store.root)
    deadline = time.monotonic() + wait
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
        # SQLite's own wait backs off to 100 ms, which lets newcomers starve those who came first.
        while not _take(database):
            if time.monotonic() > deadline:
                raise StoreBusyError(
                    f"Another amem process has held the store's lock for {wait:g} s.",
                    "Try again. The lock is freed as soon as that process ends.",
                )
            time.sleep(0.005)
        yield


def _take(database: sqlite3.Connection) -> bool:
    try:
        database.execute("PRAGMA journal_mode=OFF")
        database.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            return False
        raise OSError(f"Cannot take the store's lock: {error}") from error
    return True
