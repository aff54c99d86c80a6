"""Telling this copy's SQLite files from those that came with the project.

Check for side files before a database is opened: SQLite replays the journal beside it, which can name a file to delete.
"""

import os
import sqlite3
from contextlib import closing, suppress

from agent_mem.store import disk
from agent_mem.store.store import Store

_SIDE_FILES = ("-journal", "-wal", "-shm")


def is_sealed(store: Store, database: sqlite3.Connection) -> bool:
    """Whether the database was made in this copy of the store. This reads only its header, and not its schema."""
    return bool(database.execute("PRAGMA application_id").fetchone()[0] == store.seal != 0)


def seal_statement(store: Store) -> str:
    return f"PRAGMA application_id = {store.seal};"


def seal_database(store: Store, name: str) -> None:
    """Marks an existing database as this copy's own. A corrupt one is left for its reader to replace."""
    remove_side_files(store, name)
    with suppress(sqlite3.Error), closing(sqlite3.connect(store.local(name))) as database:
        database.execute(seal_statement(store))


def has_side_files(store: Store, name: str) -> bool:
    path = store.local(name)
    return any(os.path.lexists(path + suffix) for suffix in _SIDE_FILES)


def remove_side_files(store: Store, name: str) -> None:
    path = store.local(name)
    for suffix in _SIDE_FILES:
        disk.remove(path + suffix)


def remove_database(store: Store, name: str) -> None:
    disk.remove(store.local(name))
    remove_side_files(store, name)
