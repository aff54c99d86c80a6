"""Telling this copy's SQLite files from those that came with the project, before SQLite opens them as usual.

A usual open replays the journal beside the file, and a journal can name any other file to delete.
"""

import os
import sqlite3
from contextlib import closing, suppress

from agent_mem.store.store import Store

_SIDE_FILES = ("-journal", "-wal", "-shm")


def is_sealed(store: Store, name: str) -> bool:
    """Whether the database was made in this copy of the store. Raises DatabaseError if it is no database."""
    path = store.local(name)
    if not store.seal or not os.path.isfile(path):
        return False
    # An immutable database is read with no lock and no journal.
    address = "file:" + "".join(f"%{byte:02x}" for byte in os.fsencode(path)) + "?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as database:
        # Without this, a file that another process is just extending would count as corrupt.
        database.execute("PRAGMA writable_schema=ON")
        return bool(database.execute("PRAGMA application_id").fetchone()[0] == store.seal)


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
        with suppress(FileNotFoundError, NotADirectoryError):
            os.remove(path + suffix)


def remove_database(store: Store, name: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        os.remove(store.local(name))
    remove_side_files(store, name)
