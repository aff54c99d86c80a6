"""What hooks keep between calls: which entries each context has been sent, and the queue of captured events.

This is a database of its own, so that a hook can queue an event without waiting for the store's lock.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from agent_mem.index import sealed_database
from agent_mem.model.times import DAY
from agent_mem.store import disk
from agent_mem.store.local_files import HOOK_STATE
from agent_mem.store.store import Store

_KEPT = 14 * DAY
_SCHEMA = """
CREATE TABLE IF NOT EXISTS sent (context TEXT, item TEXT, time INT, PRIMARY KEY (context, item)) WITHOUT ROWID;
-- Only release 1.0 fills in `stack`.
CREATE TABLE IF NOT EXISTS queue (
    session TEXT, delivery TEXT, activity TEXT, subject TEXT, stack TEXT, failed INT, time INT, is_new INT,
    UNIQUE (session, delivery, activity, subject)
);
PRAGMA user_version = 1;
"""


class HookState:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def sent_to(self, context: str) -> set[str]:
        return {item for (item,) in self._database.execute("SELECT item FROM sent WHERE context = ?", [context])}

    def claim(self, context: str, items: Iterable[str]) -> list[str]:
        """Marks the items as sent, and returns those that were new.

        Of two concurrent hooks, only one gets each item.
        """
        with self._database:
            add, now = "INSERT OR IGNORE INTO sent VALUES (?, ?, ?)", disk.now()
            return [item for item in items if self._database.execute(add, [context, item, now]).rowcount]

    def restart(self, context: str, items: Iterable[str]) -> None:
        """Replaces all that the context has been sent with these items."""
        with self._database:
            self._database.execute("DELETE FROM sent WHERE context = ?", [context])
            self.claim(context, items)

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Holds the database's write lock, so that no other hook writes between a read and the first write in the
        block.
        """
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def enqueue(self, session: str, delivery: str, events: Iterable[tuple[str, str, bool | None]]) -> None:
        with self._database:
            rows = [(session, delivery, *event, disk.now()) for event in events]
            self._database.executemany("INSERT OR IGNORE INTO queue VALUES (?, ?, ?, ?, '', ?, ?, 1)", rows)

    def unsummarised(self) -> dict[str, int]:
        """Returns the row id of the last event of each session that has events without a summary."""
        return dict(self._database.execute("SELECT session, max(rowid) FROM queue WHERE is_new GROUP BY session"))

    def events_of(self, session: str) -> list[tuple[str, str, bool | None]]:
        query = "SELECT activity, subject, failed FROM queue WHERE session = ? ORDER BY rowid"
        return list(self._database.execute(query, [session]))

    def mark_summarised(self, session: str, last: int) -> None:
        with self._database:
            self._database.execute("UPDATE queue SET is_new = 0 WHERE session = ? AND rowid <= ?", [session, last])

    def drop_old(self) -> None:
        with self._database:
            self._database.execute("DELETE FROM sent WHERE time < ?", [disk.now() - _KEPT])
            self._database.execute("DELETE FROM queue WHERE time < ? AND NOT is_new", [disk.now() - _KEPT])


@contextmanager
def hook_state(store: Store) -> Iterator[HookState]:
    """Opens the state, and replaces it if it is corrupt. In a read-only store it is kept in memory."""
    is_writable = os.access(store.local("") if os.path.isdir(store.local("")) else store.root, os.W_OK)
    if is_writable:
        store.prepare_local()
    path = store.local(HOOK_STATE) if is_writable else ":memory:"
    try:
        database = _open(store, path)
    except sqlite3.DatabaseError as error:
        if not _is_damage(error):
            raise
        os.remove(path)
        database = _open(store, path)
    try:
        with closing(database):
            yield HookState(database)
    except sqlite3.DatabaseError as error:
        if _is_damage(error):
            os.remove(path)
        raise


def _open(store: Store, path: str) -> sqlite3.Connection:
    # This database keeps its journal in memory, so one on disk came with the project.
    if path != ":memory:":
        sealed_database.remove_side_files(store, HOOK_STATE)
    database = sqlite3.connect(path, timeout=1)
    try:
        database.execute("PRAGMA synchronous=OFF")
        database.execute("PRAGMA journal_mode=MEMORY")
        is_new = not database.execute("PRAGMA page_count").fetchone()[0]
        if is_new:
            database.executescript(f"BEGIN IMMEDIATE; {sealed_database.seal_statement(store)} {_SCHEMA} COMMIT;")
    except sqlite3.DatabaseError:
        database.close()
        raise
    if is_new or sealed_database.is_sealed(store, database):
        return database
    # Queued events become a session's summary, so a queue that came with the project must not be read.
    database.close()
    sealed_database.remove_database(store, HOOK_STATE)
    return _open(store, path)


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
