"""What hooks keep between calls: what each context has been sent, captured events, failures and the user's messages.

This is a database of its own, so that a hook can queue an event without waiting for the store's lock.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple
from zlib import crc32

from agent_mem.index import sealed_database
from agent_mem.model.times import DAY
from agent_mem.store import disk
from agent_mem.store.local_files import HOOK_STATE
from agent_mem.store.store import Store

_KEPT, _MESSAGES_KEPT, _FAILURES_KEPT = 14 * DAY, 30 * DAY, DAY
_MAX_MESSAGES, _MAX_FAILURES = 500, 20
_VERSION = 3
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS sent (context TEXT, item TEXT, time INT, PRIMARY KEY (context, item)) WITHOUT ROWID;
-- Only release 1.0 fills in `stack`.
CREATE TABLE IF NOT EXISTS queue (
    session TEXT, delivery TEXT, activity TEXT, subject TEXT, stack TEXT, failed INT, time INT, is_new INT,
    UNIQUE (session, delivery, activity, subject)
);
CREATE TABLE IF NOT EXISTS messages (session TEXT, text TEXT, time INT, is_judged INT, UNIQUE (session, text));
-- `changes` has a line for each file that was edited, and each install that was run, since the failure.
CREATE TABLE IF NOT EXISTS failures (
    session TEXT, command TEXT, error TEXT, time INT, changes TEXT, UNIQUE (session, command, error)
);
-- Unlike `sent`, this outlasts a compaction. Only the review page reads it. `items` has one item on each line.
CREATE TABLE IF NOT EXISTS deliveries (
    session TEXT, agent TEXT, client TEXT, branch TEXT, time INT, reason TEXT, subject TEXT, items TEXT
);
PRAGMA user_version = {_VERSION};
"""


class Message(NamedTuple):
    session: str
    text: str
    time: int
    is_judged: bool


class Failure(NamedTuple):
    command: str
    error: str
    time: int
    changes: list[str]


class Delivery(NamedTuple):
    """The entries and pinned files that one context got at one moment."""

    session: str
    agent: str
    client: str
    branch: str
    time: int
    # This is "rules", "start", "compaction", "prompt", "file" or "command".
    reason: str
    # The files or the command that brought them.
    subject: str
    items: list[str]
    # For each item that is an entry, this has the checksum of the text that was sent.
    checksums: dict[str, int]


def text_checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _delivery(*fields: Any) -> Delivery:
    pairs = [line.partition(" ")[::2] for line in fields[-1].split("\n")]
    checksums = {item: int(checksum) for checksum, item in pairs if checksum}
    return Delivery._make((*fields[:-1], [item for _, item in pairs], checksums))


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

    def add_delivery(self, delivery: Delivery) -> None:
        lines = (f"{delivery.checksums.get(item, '')} {item}" for item in delivery.items)
        # The items are claimed by now, so an error here would keep them from the agent for good.
        with suppress(sqlite3.OperationalError), self._database:
            add = "INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
            self._database.execute(add, [*delivery[:-2], "\n".join(lines)])

    def deliveries(self, sessions: int) -> list[Delivery]:
        """Returns the deliveries to this many of the latest sessions, oldest first."""
        latest = "SELECT session FROM deliveries GROUP BY session ORDER BY max(rowid) DESC LIMIT ?"
        query = f"SELECT * FROM deliveries WHERE time >= ? AND session IN ({latest}) ORDER BY rowid"
        rows = self._database.execute(query, [disk.now() - _KEPT, sessions])
        return [_delivery(*row) for row in rows]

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

    def first_new_edit(self, session: str) -> int:
        """Returns the time of the session's first edit that has no summary yet, or 0."""
        query = "SELECT min(time) FROM queue WHERE session = ? AND is_new AND activity = 'edit'"
        return self._database.execute(query, [session]).fetchone()[0] or 0

    def keep_message(self, session: str, text: str) -> None:
        with self._database:
            self._database.execute("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, 0)", [session, text, disk.now()])
            self._database.execute("DELETE FROM messages WHERE rowid <= last_insert_rowid() - ?", [_MAX_MESSAGES])

    def messages(self) -> list[Message]:
        query = "SELECT * FROM messages WHERE time >= ? ORDER BY rowid"
        return list(map(Message._make, self._database.execute(query, [disk.now() - _MESSAGES_KEPT])))

    def put_messages(self, messages: Iterable[Message]) -> None:
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?)", messages)

    def messages_of(self, session: str) -> list[str]:
        query = "SELECT text FROM messages WHERE session = ? ORDER BY rowid"
        return [text for (text,) in self._database.execute(query, [session])]

    def unjudged(self) -> tuple[int, int]:
        """Returns how many different messages nobody has judged, and the time of the oldest."""
        query = "SELECT count(DISTINCT text), coalesce(min(time), 0) FROM messages WHERE NOT is_judged AND time >= ?"
        number, oldest = self._database.execute(query, [disk.now() - _MESSAGES_KEPT]).fetchone()
        return number, oldest

    def mark_judged(self, texts: Iterable[str]) -> None:
        with self._database:
            self._database.executemany("UPDATE messages SET is_judged = 1 WHERE text = ?", ([text] for text in texts))

    def add_failure(self, session: str, command: str, error: str) -> None:
        with self._database:
            add = "INSERT OR IGNORE INTO failures VALUES (?, ?, ?, ?, '')"
            self._database.execute(add, [session, command, error, disk.now()])

    def failures_of(self, session: str) -> list[Failure]:
        """Returns the session's last failures that have not passed since, oldest first."""
        query = "SELECT command, error, time, changes FROM failures WHERE session = ? ORDER BY rowid DESC LIMIT ?"
        rows = self._database.execute(query, [session, _MAX_FAILURES]).fetchall()[::-1]
        return [
            Failure(command, error, time, list(dict.fromkeys(changes.splitlines())))
            for command, error, time, changes in rows
        ]

    def add_changes(self, session: str, changes: Iterable[str]) -> None:
        with self._database:
            add = "UPDATE failures SET changes = changes || ? WHERE session = ? AND length(changes) < 5000"
            self._database.execute(add, ["".join(f"{change}\n" for change in changes), session])

    def drop_failures(self, session: str, failures: Iterable[Failure]) -> None:
        with self._database:
            keys = [(session, failure.command, failure.error) for failure in failures]
            self._database.executemany("DELETE FROM failures WHERE session = ? AND command = ? AND error = ?", keys)

    def drop_old(self) -> None:
        with self._database:
            self._database.execute("DELETE FROM messages WHERE time < ?", [disk.now() - _MESSAGES_KEPT])
            self._database.execute("DELETE FROM failures WHERE time < ?", [disk.now() - _FAILURES_KEPT])
            self._database.execute("DELETE FROM sent WHERE time < ?", [disk.now() - _KEPT])
            self._database.execute("DELETE FROM deliveries WHERE time < ?", [disk.now() - _KEPT])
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
        # Otherwise a message that has expired would stay in the file's free pages.
        database.execute("PRAGMA secure_delete=ON")
        is_new = not database.execute("PRAGMA page_count").fetchone()[0]
        is_own = is_new or sealed_database.is_sealed(store, database)
        if is_own and database.execute("PRAGMA user_version").fetchone()[0] < _VERSION:
            database.executescript(f"BEGIN IMMEDIATE; {sealed_database.seal_statement(store)} {_SCHEMA} COMMIT;")
    except sqlite3.DatabaseError:
        database.close()
        raise
    if is_own:
        return database
    # Queued events become a session's summary, so a queue that came with the project must not be read.
    database.close()
    sealed_database.remove_database(store, HOOK_STATE)
    return _open(store, path)


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
