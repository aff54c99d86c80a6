"""What this user has approved of the store's entries and pinned files, and which changes to them are held.

Unlike the index, this cannot be built again. If it is lost, everything waits for approval.
A `target` is an entry's id or the path of a pinned file.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from agent_mem.index import sealed_database
from agent_mem.index.index import Index, is_disk_error
from agent_mem.index.rows import JSON_LIST, PROSE, pack, unpack
from agent_mem.model.approval import Content, Copies, Copy
from agent_mem.model.locations import DELETED_BRANCH
from agent_mem.model.standing import is_pinned
from agent_mem.store.local_files import APPROVALS
from agent_mem.store.store import Store

_SCHEMA = """
CREATE TABLE entries (id TEXT, layer TEXT, path TEXT, entry TEXT, PRIMARY KEY (id, layer));
CREATE INDEX entries_by_path ON entries (path);
CREATE TABLE pinned (path TEXT PRIMARY KEY, data BLOB);
-- `content` is the version that is held, as the store's files had it when they were last compared.
CREATE TABLE held (target TEXT PRIMARY KEY, digest TEXT, since INT, is_waiting INT, route TEXT, content);
-- These versions were approved once. A parked one left the files only because git checked out another branch.
CREATE TABLE earlier (target TEXT, digest TEXT, is_parked INT, PRIMARY KEY (target, digest));
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT);
"""
_REVIEWED_ROWS = (
    "SELECT id, layer, path, coalesce(joined, own) FROM rows {} WHERE shown "
    f"AND kind != '{PROSE}' AND NOT +path BETWEEN 'system/' AND 'system0' AND layer NOT LIKE '{DELETED_BRANCH}%'"
)


class Held(NamedTuple):
    digest: str
    since: int
    # This is False once the user has rejected the change.
    is_waiting: bool
    # The operation that brought the change, if that is known.
    route: str


def indexed_copies(index: Index, entry_id: str) -> Copies:
    """Returns the entry's copies as the store's files have them, outside pinned files and deleted branches."""
    rows = index.database.execute(_REVIEWED_ROWS.format("INDEXED BY rows_by_id") + " AND id = ?", [entry_id])
    return {layer: Copy(path, unpack(packed)) for _, layer, path, packed in rows}


class Approvals:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def state(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self._database.execute("SELECT * FROM state")}

    def set_state(self, **values: object) -> None:
        rows = [(name, json.dumps(value)) for name, value in values.items()]
        self._database.executemany("REPLACE INTO state VALUES (?, ?)", rows)

    def compare_again(self) -> None:
        """Makes the next reader compare the held changes with their approved versions."""
        if basis := self.state().get("basis"):
            self.set_state(basis=basis | {"": ""})

    def approved(self, target: str) -> Content:
        if is_pinned(target):
            return self.pinned().get(target)
        return self.copies(target)

    def copies(self, entry_id: str) -> Copies:
        rows = self._database.execute("SELECT layer, path, entry FROM entries WHERE id = ?", [entry_id])
        return {layer: Copy(path, unpack(packed)) for layer, path, packed in rows}

    def pinned(self) -> dict[str, bytes]:
        return dict(self._database.execute("SELECT * FROM pinned ORDER BY path"))

    def set_approved(self, target: str, content: Content) -> None:
        if is_pinned(target):
            self._database.execute("DELETE FROM pinned WHERE path = ?", [target])
            if content is not None:
                self._database.execute("INSERT INTO pinned VALUES (?, ?)", [target, content])
            return
        assert not isinstance(content, bytes)
        self._database.execute("DELETE FROM entries WHERE id = ?", [target])
        rows = [(target, layer, path, pack(entry)) for layer, (path, entry) in (content or {}).items()]
        self._database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", rows)

    def copy_from(self, other: "Approvals") -> None:
        """Takes over the other's approved versions and verdicts."""
        for table in ("entries", "pinned", "held", "earlier"):
            rows = other._database.execute(f"SELECT * FROM {table}")
            self._database.executemany(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)

    def approve_entries_in(self, index: Index, paths: Collection[str]) -> None:
        self._database.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?)", _rows_in(index, paths))

    def differing_ids(self, index: Index, paths: Collection[str]) -> set[str]:
        """Returns the ids whose copies in these files are not exactly the approved ones."""
        ids = set()
        for path in paths:
            approved = set(self._database.execute("SELECT * FROM entries WHERE path = ?", [path]))
            ids |= {row[0] for row in approved.symmetric_difference(_rows_in(index, [path]))}
        return ids

    def held(self) -> dict[str, Held]:
        rows = self._database.execute("SELECT target, digest, since, is_waiting, route FROM held ORDER BY since, rowid")
        return {target: Held(*fields) for target, *fields in rows}

    def held_content(self, target: str) -> Content:
        (content,) = self._database.execute("SELECT content FROM held WHERE target = ?", [target]).fetchone()
        if not isinstance(content, str):
            return None if content is None else bytes(content)
        return {layer: Copy(path, unpack(packed)) for layer, path, packed in json.loads(content)}

    def hold(self, target: str, held: Held, content: Content) -> None:
        saved: object = content
        if content is not None and not isinstance(content, bytes):
            saved = json.dumps([(layer, path, pack(entry)) for layer, (path, entry) in content.items()])
        self._database.execute("REPLACE INTO held VALUES (?, ?, ?, ?, ?, ?)", [target, *held, saved])

    def release(self, target: str) -> None:
        self._database.execute("DELETE FROM held WHERE target = ?", [target])

    def earlier(self, target: str) -> dict[str, bool]:
        """Returns the digest of each version that was approved once, and whether it is parked."""
        return dict(self._database.execute("SELECT digest, is_parked FROM earlier WHERE target = ?", [target]))

    def add_earlier(self, target: str, digest: str, *, is_parked: bool) -> None:
        self._database.execute("REPLACE INTO earlier VALUES (?, ?, ?)", [target, digest, is_parked])


def _rows_in(index: Index, paths: Collection[str]) -> sqlite3.Cursor:
    query = _REVIEWED_ROWS.format("INDEXED BY rows_by_path") + f" AND path IN {JSON_LIST}"
    return index.database.execute(query, [json.dumps(list(paths))])


def has_approvals(store: Store) -> bool:
    return os.path.exists(store.local(APPROVALS))


def delete_approvals(store: Store) -> None:
    sealed_database.remove_database(store, APPROVALS)


@contextmanager
def reading_approvals(store: Store) -> Iterator[Approvals]:
    """Yields the approvals as they are now. They are empty if the file is missing, damaged or another copy's."""
    with closing(_open(store) or _create(store, ":memory:")) as database:
        database.execute("BEGIN")
        yield Approvals(database)


@contextmanager
def changing_approvals(store: Store, *, in_memory: bool = False) -> Iterator[Approvals]:
    """Yields the approvals, and saves the block's changes all at once. The caller holds the store's lock.

    With `in_memory` the block works on a copy, and needs no lock.
    """
    if in_memory:
        database = _create(store, ":memory:")
        if saved := _open(store):
            with closing(saved):
                saved.backup(database)
    elif not (database := _open(store)):  # type: ignore[assignment]
        delete_approvals(store)
        database = _create(store, store.local(APPROVALS))
    with closing(database), database:
        # A purge must leave nothing in the file's free pages.
        database.execute("PRAGMA secure_delete=ON")
        database.execute("BEGIN IMMEDIATE")
        yield Approvals(database)


def _open(store: Store) -> sqlite3.Connection | None:
    # Adoption removes the file, and any journal beside it, from a store that came from elsewhere.
    if not has_approvals(store) or not store.is_adopted():
        return None
    database = sqlite3.connect(store.local(APPROVALS), isolation_level=None)
    try:
        if sealed_database.is_sealed(store, database) and database.execute("SELECT count(*) FROM state").fetchone():
            return database
    except sqlite3.DatabaseError as error:
        if is_disk_error(error):
            database.close()
            raise
    database.close()
    return None


def _create(store: Store, path: str) -> sqlite3.Connection:
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(f"BEGIN; {_SCHEMA} {sealed_database.seal_statement(store)} COMMIT;")
    return database
