"""Writes and deletes the index's rows, with their words, marks and tallies. The caller holds a transaction."""

import json
import sqlite3
from collections import Counter
from typing import NamedTuple

from agent_mem.index.rows import (
    CODE_PATH,
    HOME,
    LINE_IN_FILE,
    PROSE,
    TAG,
    TOPIC,
    pack,
    unpack,
    wording_key,
)
from agent_mem.index.tokens import searchable
from agent_mem.model.entry import FROM_HOOKS, IMPORTANCES, Entry
from agent_mem.model.ids import is_derived
from agent_mem.model.locations import MAIN
from agent_mem.model.markdown.reflow import is_wrapped_entry
from agent_mem.model.secrets.redaction import masked
from agent_mem.model.text.topics import topics_of
from agent_mem.store.store import Store

_ROWS_AT_ONCE = 2000
_DIGITS = frozenset("0123456789")
# This tally counts the rows that have words, since counting them takes too long in a large store.
_ALL_WORDS = ("", "")
_RETIRED = ("superseded", "forgotten")

# This is a row's file, its part, its line in that part, and the checksum of its text.
Origin = tuple[str, int, int, int]


class _Copy(NamedTuple):
    num: int
    origin: Origin
    line_in_file: int
    entry: Entry


class RowWriter:
    def __init__(self, database: sqlite3.Connection, store: Store, *, checks_all: bool) -> None:
        """With `checks_all`, `join_copies` looks at every id, and not only at those that this writer touched."""
        self._database, self._store, self._checks_all = database, store, checks_all
        self._next_num = database.execute("SELECT coalesce(max(num), 0) + 1 FROM rows").fetchone()[0]
        self._touched: set[str] = set()
        self._lines: dict[str, list[str]] = {}
        self._tallies: Counter[tuple[str, str]] = Counter()
        self._rows: list[tuple[object, ...]] = []
        self._words: list[tuple[object, ...]] = []
        self._marks: list[tuple[str, int]] = []
        self._counted: list[tuple[str, str]] = []

    def reword(self, entries: dict[int, Entry]) -> None:
        """Replaces the entries of these rows."""
        for num, entry in entries.items():
            query = "SELECT layer, differs, path, part, line, checksum FROM rows WHERE num = ?"
            layer, differs, path, part, line, checksum = self._database.execute(query, [num]).fetchone()
            self.delete([num])
            self.insert(layer, (path, part, line, checksum), entry, entry, differs)
        # Joining them with their other copies would bring the newer words back.
        self.leave_unjoined()

    def leave_unjoined(self) -> None:
        """Keeps the rows that were written so far as they are, whatever other copies of them exist."""
        self._touched.clear()

    def join_copies(self) -> None:
        """Joins the copies of each id that was touched."""
        self._flush()
        touched = "" if self._checks_all else "WHERE id IN (SELECT value FROM json_each(?))"
        ids_to_join = self._database.execute(
            f"SELECT id FROM rows {touched} GROUP BY id "
            "HAVING count(*) > 1 OR NOT min(shown AND differs AND joined IS NULL)",
            [] if self._checks_all else [json.dumps(list(self._touched))],
        ).fetchall()
        for (entry_id,) in ids_to_join:
            self._join_copies(entry_id)

    def save(self) -> None:
        """Writes the buffered rows, and updates the tallies."""
        self._flush()
        self._database.executemany(
            "INSERT INTO tallies VALUES (?, ?, ?) "
            "ON CONFLICT (layer, mark) DO UPDATE SET total = total + excluded.total",
            [(*key, change) for key, change in self._tallies.items() if change],
        )
        self._database.executemany(
            "DELETE FROM tallies WHERE mark = ? AND layer = ? AND total = 0",
            [key for key, change in self._tallies.items() if change < 0],
        )
        self._tallies.clear()

    def _join_copies(self, entry_id: str) -> None:
        """Joins the copies of an id within each layer, and each branch's copy with main's. Readers see the result."""
        from agent_mem.model.locations import path_for
        from agent_mem.model.merge.join import merge_all_copies

        layers: dict[str, list[_Copy]] = {}
        for layer, num, path, part, line, checksum, line_in_file, own in self._database.execute(
            f"SELECT layer, num, path, part, line, checksum, {LINE_IN_FILE} AS line_in_file, own FROM rows "
            "WHERE id = ? ORDER BY layer != ?, path, line_in_file",
            [entry_id, MAIN],
        ).fetchall():
            layers.setdefault(layer, []).append(_Copy(num, (path, part, line, checksum), line_in_file, unpack(own)))
        on_main: list[Entry] = []
        for layer, copies in layers.items():
            self.delete([copy.num for copy in copies])
            every = [*on_main, *(copy.entry for copy in copies)]
            is_wrapped = any(own.forgotten for own in every) and any(
                self._is_wrapped(copy.origin[0], copy.line_in_file, copy.entry) for copy in copies
            )
            joined = every[-1] if every[-1].kind == PROSE else merge_all_copies(every, has_wrapped_copy=is_wrapped)
            differs = not on_main or (joined.kind != PROSE and [joined] != on_main)
            shown = next((copy for copy in copies if copy.origin[0] == path_for(joined, layer)), copies[0])
            for copy in copies:
                self.insert(layer, copy.origin, copy.entry, joined if copy is shown else None, differs)
            if layer == MAIN:
                on_main = [joined]

    def _is_wrapped(self, path: str, line: int, entry: Entry) -> bool:
        if entry.state != "live" or is_derived(entry.id):
            return False
        if path not in self._lines:
            self._lines[path] = self._store.lenient_text(path).split("\n")
        return any(map(is_wrapped_entry, self._lines[path][line - 1 : line]))

    def insert(
        self,
        layer: str,
        origin: Origin,
        own: Entry,
        shown: Entry | None,
        differs: bool = True,
    ) -> None:
        entry = shown or own
        num, self._next_num = self._next_num, self._next_num + 1
        state, body = entry.state, entry.body
        marks = _marks_of(entry) if shown and entry.kind != PROSE else []
        retired = max(1, min(filter(None, (entry.forgotten, entry.superseded)))) if state in _RETIRED else 0
        self._rows.append(
            (
                num, layer, entry.id, bool(shown), differs, state, entry.kind, IMPORTANCES.index(entry.importance),
                entry.created, entry.updated if entry.stamps or entry.notes else entry.created,
                entry.session, entry.author, entry.home, entry.kind == "task" and not entry.done and state == "live",
                entry.valid_from or entry.created, entry.valid_until, retired, bool(entry.refs),
                len(body), wording_key(entry), bool(entry.done), entry.source == FROM_HOOKS,
                "\n".join(entry.scope), *origin, "\n".join(marks),
                pack(own), None if entry is own or entry == own else pack(entry),
            )
        )  # fmt: skip
        if not self._checks_all:
            self._touched.add(entry.id)
        if shown:
            self._words.append((num, *_words_of(entry)))
            self._tallies[_ALL_WORDS] += 1
            self._marks += [(mark, num) for mark in marks[1:]]
            if state == "live":
                self._counted += [(mark, layer) for mark in marks if mark[0] in (HOME, TOPIC)]
        if len(self._rows) >= _ROWS_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        if self._rows:
            self._database.executemany(f"INSERT INTO rows VALUES ({', '.join('?' * len(self._rows[0]))})", self._rows)
            self._database.executemany("INSERT INTO words (rowid, title, body, tags) VALUES (?, ?, ?, ?)", self._words)
            self._database.executemany("INSERT INTO marks VALUES (?, ?)", self._marks)
            self._tallies.update(self._counted)
            self._rows, self._words, self._marks, self._counted = [], [], [], []

    def delete(self, nums: list[int]) -> None:
        for num in nums:
            query = "SELECT layer, id, shown, state, marks FROM rows WHERE num = ?"
            layer, entry_id, is_shown, state, listed = self._database.execute(query, [num]).fetchone()
            marks = listed.split("\n") if listed else []
            self._touched.add(entry_id)
            self._tallies[_ALL_WORDS] -= is_shown
            if state == "live":
                self._tallies.subtract([(mark, layer) for mark in marks if mark[0] in (HOME, TOPIC)])
            self._database.executemany("DELETE FROM marks WHERE mark = ? AND num = ?", [(m, num) for m in marks])
        self._database.executemany("DELETE FROM rows WHERE num = ?", [(num,) for num in nums])
        self._database.executemany("DELETE FROM words WHERE rowid = ?", [(num,) for num in nums])


def _marks_of(entry: Entry) -> list[str]:
    """Returns the entry's marks. Its home comes first, and is only counted, because it also has a column."""
    marks = [
        HOME + entry.home,
        *[TAG + tag.casefold() for tag in entry.tags],
        *[TOPIC + topic for topic in _topics(entry)],
        *[CODE_PATH + ref.path for ref in entry.refs],
    ]
    return list(dict.fromkeys([mark.replace("\n", " ") for mark in marks]))


def _topics(entry: Entry) -> tuple[str, ...]:
    """Returns the entry's topics without any credential. The slow check runs only if a topic looks like one."""
    topics = topics_of(entry.wording, entry.tags)
    if any(len(topic) > 15 or (len(topic) > 5 and not _DIGITS.isdisjoint(topic)) for topic in topics):
        wording, tags = masked(entry.wording), tuple(map(masked, entry.tags))
        if (wording, tags) != (entry.wording, entry.tags):
            return topics_of(wording, [tag for tag in tags if tag in entry.tags])
    return topics


def _words_of(entry: Entry) -> tuple[str, str, str]:
    """Returns the title, body and tags columns for full-text search."""
    body = "\n".join([entry.body, *[note.text for note in entry.active_notes]])
    labels = " ".join([*entry.tags, *entry.scope, *[ref.path for ref in entry.refs if not ref.loose]])
    # A lesson's body already includes its title. A paragraph's heading goes in the body, since it is a weaker signal
    # than an entry's title.
    if entry.kind == PROSE:
        return "", searchable(f"{body}\n{entry.title}"), ""
    title = "" if entry.is_lesson else entry.title
    return title and searchable(title), searchable(body), labels and searchable(labels)
