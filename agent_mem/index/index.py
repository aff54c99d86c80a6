"""The index in `.local/`: derived from the files, kept in step with them, and safe to delete."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from agent_mem.errors import AmemError
from agent_mem.index import sealed_database
from agent_mem.index.rows import JSON_LIST, PROSE, ROW_COLUMNS, SCHEMA, VERSION, IndexedFile, Row, unpack
from agent_mem.model.entry import Entry
from agent_mem.model.limits import MIB
from agent_mem.model.locations import CONFIG, PURGED
from agent_mem.model.paths import is_hidden
from agent_mem.store import disk
from agent_mem.store.local_files import APPROVED_INDEX, INDEX
from agent_mem.store.store import Store

if TYPE_CHECKING:
    from agent_mem.index.indexer import Indexer
    from agent_mem.index.row_writer import RowWriter

# An index that has this version is of this release, but only partly up to date. No query may use it.
_UNFINISHED = -VERSION
_TEXT_FILES = (".md", ".markdown", ".txt", ".yaml", ".yml")


class NoFullTextSearchError(AmemError):
    def __init__(self) -> None:
        super().__init__(
            f"This Python's SQLite ({sqlite3.sqlite_version}) was built without FTS5, which amem's index needs.",
            "Install amem with a Python that has FTS5, such as one from python.org, uv or conda-forge.",
        )


@cache
def _has_full_text_search() -> bool:
    with closing(sqlite3.connect(":memory:")) as database:
        # The list is quicker than making a table, but some builds of SQLite give none.
        if ("fts5",) in database.execute("PRAGMA module_list").fetchall():
            return True
        try:
            database.execute("CREATE VIRTUAL TABLE probe USING fts5 (text)")
        except sqlite3.OperationalError:
            return False
        return True


def delete_index(store: Store) -> None:
    for name in (INDEX, APPROVED_INDEX):
        sealed_database.remove_database(store, name)


def is_disk_error(error: sqlite3.DatabaseError) -> bool:
    """Whether the database is busy or its disk failed. A new index would not help with that."""
    causes = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in causes


class Index:
    def __init__(self, store: Store, wait: float, *, in_memory: bool = False, name: str = INDEX) -> None:
        """Opens the index without writing. `refresh` updates it, and needs the store's lock."""
        # This is checked first, because SQLite would say so only after an entry has been saved.
        if not _has_full_text_search():
            raise NoFullTextSearchError
        self.name = name
        self.store = store
        self._wait = wait
        self.in_memory = in_memory
        self.files: dict[str, IndexedFile] = {}
        self._open()

    def _open(self) -> None:
        path = self.store.local(self.name)
        is_on_disk = not self.in_memory and os.path.isfile(path) and not self._has_foreign_journal()
        self._connect(path if is_on_disk else ":memory:")
        with self._closed_on_error():
            # An index that came with the project could hold text that no file has.
            is_own = sealed_database.is_sealed(self.store, self.database)
            version = self.number("PRAGMA user_version") if is_own else 0
            self._is_usable, self._is_unfinished = version == VERSION, version == _UNFINISHED
            self.files = self._load_files() if self._is_usable or self._is_unfinished else {}

    @contextmanager
    def _closed_on_error(self) -> Iterator[None]:
        """Closes the database if the block fails, because Windows cannot delete a corrupt index while it is open."""
        try:
            yield
        except sqlite3.Error:
            self.close()
            raise

    def _has_foreign_journal(self) -> bool:
        if not sealed_database.has_side_files(self.store, self.name) or os.path.exists(self._writing_mark()):
            return False
        # A writer may have finished between those two checks.
        return sealed_database.has_side_files(self.store, self.name)

    def _writing_mark(self) -> str:
        """Returns the path of a marker file. While it exists, the SQLite journal beside the index is amem's own."""
        return self.store.local(f"index-writing-{self.store.seal}")

    def _connect(self, path: str) -> None:
        self.database = sqlite3.connect(path, timeout=self._wait, isolation_level=None)
        with self._closed_on_error():
            # Derived data needs no fsync. The journal still guards it against a killed process.
            self.database.execute("PRAGMA synchronous=OFF")

    def _load_files(self) -> dict[str, IndexedFile]:
        return {row[0]: IndexedFile._make(row) for row in self.database.execute("SELECT * FROM files")}

    def close(self) -> None:
        self.database.close()

    def _indexable(self) -> dict[str, os.stat_result]:
        return {
            path: stat
            for path, stat in self.store.scan().items()
            if path.lower().endswith(_TEXT_FILES) and path != CONFIG and not is_hidden(path)
        }

    def _outdated(self, found: dict[str, os.stat_result]) -> list[str]:
        known = {path: file.signature for path, file in self.files.items()}
        changed = [path for path, stat in found.items() if known.get(path) != disk.signature(stat)]
        return [*changed, *(known.keys() - found.keys())]

    def is_usable(self) -> bool:
        """Whether the index exists and has this release's tables. It may still be out of date."""
        return self._is_usable

    def is_sound(self) -> bool:
        """Whether SQLite finds no corruption. This reads the whole file."""
        return bool(self.database.execute("PRAGMA quick_check").fetchone()[0] == "ok")

    def is_current(self) -> bool:
        return self._is_usable and not self._outdated(self._indexable())

    def move_to_memory(self) -> None:
        """Continues on an in-memory copy, for a store that cannot be written."""
        if not self.in_memory:
            with closing(self.database) as saved:
                self._connect(":memory:")
                if self._is_usable:
                    saved.backup(self.database)
            self.in_memory, self._is_unfinished = True, False

    def refresh(self) -> None:
        """Updates the index for the files that have changed. The caller holds the store's lock."""
        if not self.in_memory:
            # Another process may have built it anew while we waited for the lock.
            self.close()
            self._open()
        found = self._indexable()
        outdated = self._outdated(found)
        can_continue = self._is_usable or self._is_unfinished
        starts_anew = (
            not can_continue or (PURGED in outdated and self._purged_ids_changed()) or self._has_lost_most(found)
        )
        if starts_anew:
            self._start_empty()
            outdated = list(found)
        if outdated or self._is_unfinished:
            # The list of purged ids goes first, or a build that is cut short would start anew each time.
            outdated.sort(key=lambda path: path != PURGED)
            with self._writing(checks_all=starts_anew or self._is_unfinished, can_pause=True) as (indexer, _):
                for path in outdated:
                    if path in found:
                        indexer.update(self.files.get(path) or IndexedFile(path), found[path])
                    else:
                        indexer.drop(path)

    def _has_lost_most(self, found: dict[str, os.stat_result]) -> bool:
        """Whether most entries have left their files, as after `compact`. A new index is then quicker to make."""
        lost = sum(
            max(0, file.size - (found[path].st_size if path in found else 0)) for path, file in self.files.items()
        )
        return lost > max(MIB, sum(file.size for file in self.files.values()) / 2)

    def _purged_ids_changed(self) -> bool:
        from zlib import crc32

        return crc32(self.store.read(PURGED) or b"") != self.files.get(PURGED, IndexedFile(PURGED)).checksum

    def _start_empty(self) -> None:
        self.close()
        if not self.in_memory:
            sealed_database.remove_database(self.store, self.name)
        self._connect(":memory:" if self.in_memory else self.store.local(self.name))
        header = f"{sealed_database.seal_statement(self.store)} PRAGMA user_version = {VERSION};"
        self.database.executescript(f"BEGIN; {SCHEMA} {header} COMMIT;")
        self._is_usable, self._is_unfinished, self.files = True, False, {}

    def tail_of(self, path: str) -> bytes:
        """Returns the bytes of the file from the start of its last entry."""
        with disk.retry_while_held(lambda: open(self.store.absolute(path), "rb")) as file:
            file.seek(self.files[path].tail)
            return file.read()

    def note_append(self, path: str, tail: bytes) -> None:
        """Indexes an append by amem itself, without reading the part of the file before `tail`."""
        stat, known = os.stat(self.store.absolute(path)), self.files[path]
        if stat.st_size != known.tail + len(tail):
            self.refresh()
            return
        with self._writing() as (indexer, _):
            indexer.extend(known._replace(signature=disk.signature(stat)), tail, stat.st_mtime_ns // 10**6)

    def fill(self, version: str, entries: Iterable[tuple[str, str, Entry]], files: Mapping[str, bytes]) -> None:
        """Replaces the content with what is not on disk: entries, each after its layer and path, and whole files."""
        self._start_empty()
        with self._writing() as (indexer, _):
            indexer.fill(entries, files)
            indexer.save(IndexedFile("", version))

    def is_filled_with(self, version: str) -> bool:
        return self.files.get("") == IndexedFile("", version)

    def write_count(self) -> int:
        """Returns a number that changes whenever another process writes to the index."""
        return self.number("PRAGMA data_version")

    def reword(self, entries: dict[int, Entry]) -> None:
        """Continues on an in-memory copy, in which these rows hold the given entries."""
        self.move_to_memory()
        with self._writing() as (_, rows):
            rows.reword(entries)

    @contextmanager
    def _writing(self, *, checks_all: bool = False, can_pause: bool = False) -> Iterator[tuple["Indexer", "RowWriter"]]:
        """With `can_pause`, long work is committed in steps. A hook that meets its deadline loses only one."""
        from agent_mem.index.indexer import Indexer
        from agent_mem.index.row_writer import RowWriter

        def save_progress() -> None:
            if can_pause and not self.in_memory:
                rows.save()
                self.database.execute(f"PRAGMA user_version = {_UNFINISHED}")
                self.database.execute("COMMIT")
                self._is_usable, self._is_unfinished = False, True
                self.database.execute("BEGIN IMMEDIATE")

        if not self.in_memory:
            disk.write_new(self._writing_mark(), b"", durable=False)
        self.database.execute("PRAGMA cache_size=-32000")
        self.database.execute("BEGIN IMMEDIATE")
        with self.database:
            rows = RowWriter(self.database, self.store, checks_all=checks_all)
            yield Indexer(self.database, self.store, rows, save_progress), rows
            rows.join_copies()
            rows.save()
            if self._is_unfinished:
                self.database.execute(f"PRAGMA user_version = {VERSION}")
        self._is_usable, self._is_unfinished = True, False
        if not self.in_memory:
            disk.discard(self._writing_mark())
        self.files = self._load_files()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Runs the queries in the block in one transaction, so that they see one state and lock the file once."""
        self.database.execute("BEGIN")
        with self.database:
            yield

    def rows(self, clause: str, values: Sequence[object] = ()) -> Iterator[Row]:
        """Yields the rows of a query. `clause` is the SQL after `FROM rows`."""
        for num, layer, path, line, packed in self.database.execute(f"SELECT {ROW_COLUMNS} FROM rows {clause}", values):
            yield Row(num, layer, path, line, unpack(packed), is_personal=self.store.is_personal)

    def number(self, query: str, values: Sequence[object] = ()) -> int:
        """Runs a query that returns one number."""
        return int(self.database.execute(query, values).fetchone()[0] or 0)

    def has_id(self, entry_id: str) -> bool:
        """Whether any entry has this id, in any state and on any branch."""
        return bool(self.number("SELECT count(*) FROM rows WHERE id = ?", [entry_id]))

    def files_sharing_ids_with(self, paths: list[str]) -> list[str]:
        """Finds the ids in these files that occur twice in a layer, and returns all files with a copy."""
        query = (
            "SELECT DISTINCT other.path FROM rows AS copy INDEXED BY rows_hidden "
            "JOIN rows AS other INDEXED BY rows_by_id USING (id, layer) "
            f"WHERE NOT copy.shown AND copy.kind != '{PROSE}' AND EXISTS "
            f"(SELECT 1 FROM rows INDEXED BY rows_by_id WHERE id = copy.id AND path IN {JSON_LIST}) ORDER BY 1"
        )
        return [path for (path,) in self.database.execute(query, [json.dumps(paths)])]

    def paths_of(self, layer: str, entry_id: str) -> list[str]:
        """Returns the files of a layer that hold a copy of the entry."""
        query = "SELECT DISTINCT path FROM rows INDEXED BY rows_by_id WHERE id = ? AND layer = ?"
        return [path for (path,) in self.database.execute(query, [entry_id, layer])]
