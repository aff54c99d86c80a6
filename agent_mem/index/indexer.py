"""Updating the index's rows from the files. The caller holds the lock and a transaction."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from zlib import crc32

from agent_mem.errors import AmemError
from agent_mem.index.rows import CODE_PATH, HOME, PROSE, TAG, TOPIC, IndexedFile, pack, unpack, wording_key
from agent_mem.index.tokens import searchable
from agent_mem.model.encoding import decode_markdown, lenient_text, newline_of, plain
from agent_mem.model.entry import FROM_HOOKS, IMPORTANCES, Entry
from agent_mem.model.ids import base36, is_derived
from agent_mem.model.locations import MAIN, PURGED, Place, place_of
from agent_mem.model.markdown.blocks import Block, is_heading, split_blocks
from agent_mem.model.markdown.conflict_markers import find_conflicts
from agent_mem.model.markdown.entry_syntax import heading_time, read_entry
from agent_mem.model.markdown.front_matter import front_matter
from agent_mem.model.markdown.prose import is_content_block, paragraphs
from agent_mem.model.markdown.reflow import is_wrapped_entry
from agent_mem.model.secrets.redaction import masked
from agent_mem.model.text.topics import topics_of
from agent_mem.store import disk
from agent_mem.store.store import Store

_ROWS_AT_ONCE = 2000
_DIGITS = frozenset("0123456789")


class Indexer:
    def __init__(self, database: sqlite3.Connection, store: Store) -> None:
        self._database = database
        self._store = store
        self._purged = store.purged_ids()
        self._next_num = database.execute("SELECT coalesce(max(num), 0) + 1 FROM rows").fetchone()[0]
        self._touched: set[str] = set()
        self._lines: dict[str, list[str]] = {}
        self._tallies: Counter[tuple[str, str]] = Counter()
        self._rows: list[tuple[object, ...]] = []
        self._words: list[tuple[object, ...]] = []
        self._marks: list[tuple[str, int]] = []
        self._counted: list[tuple[str, str]] = []

    def drop(self, path: str) -> None:
        self._delete([num for (num,) in self._database.execute("SELECT num FROM rows WHERE path = ?", [path])])
        self._database.execute("DELETE FROM files WHERE path = ?", [path])

    def update(self, known: IndexedFile, stat: os.stat_result) -> None:
        """Indexes a file in which anything may have changed. If it only grew, only the new part is parsed."""
        signature = disk.settled_signature(stat)
        try:
            data = self._store.read(known.path) or b""
            decode_markdown(data, f".context/{known.path}")
        except (AmemError, OSError) as error:
            self.drop(known.path)
            problem = f"{error} {getattr(error, 'hint', '')}".strip()
            # A file can become readable without changing, as when another program closes it, so it is tried again.
            self.save(IndexedFile(known.path, "" if isinstance(error, OSError) else signature, problem=problem))
            return
        start_is_same = not known.problem and crc32(memoryview(data)[: known.size]) == known.checksum
        if start_is_same and len(data) == known.size:
            self.save(known._replace(signature=signature))
            return
        if not start_is_same or b"<<<<<<<" in data:
            known = IndexedFile(known.path)
        self.extend(known._replace(signature=signature), data[known.tail :], stat.st_mtime_ns // 10**6)

    def extend(self, known: IndexedFile, tail: bytes, modified: int) -> None:
        """Indexes a file that is unchanged up to `known.size`. `tail` is its content from `known.tail` on."""
        path, text, added = known.path, tail.decode(), tail[known.size - known.tail :]
        if not known.tail:
            header = front_matter(text)
            known = known._replace(
                newline=newline_of(text),
                description=header.values.get("description", ""),
                size_limit=header.limit,
                read_only=header.read_only,
                conflicts=len(find_conflicts(text)),
            )

        def occurs_earlier(entry_id: str) -> bool:
            found = "SELECT 1 FROM rows INDEXED BY rows_by_id WHERE id = ? AND path = ? AND line < ?"
            return bool(self._database.execute(found, [entry_id, path, known.tail_line]).fetchone())

        place = place_of(path)
        blocks = [Block(text if path != PURGED else "")]
        if place.holds_entries:
            blocks = split_blocks(text, occurs_earlier if known.tail else None)
        self._replace_rows(known, blocks, place, modified)
        last = max((at for at, block in enumerate(blocks) if block.id), default=0)
        before_tail = "".join([block.raw for block in blocks[:last]])
        self.save(
            known._replace(
                size=known.size + len(added),
                checksum=crc32(added, known.checksum),
                characters=known.characters + len(added.decode()),
                tail=known.tail + len(before_tail.encode()),
                tail_line=known.tail_line + before_tail.count("\n"),
            )
        )

    def fill(self, entries: Iterable[tuple[str, str, Entry]], files: Mapping[str, bytes]) -> None:
        """Adds entries, each after its layer and path, and the content of whole files."""
        for layer, path, entry in entries:
            self._insert(layer, path, 1, 0, entry, entry)
        self._touched.clear()
        for path, data in files.items():
            self.extend(IndexedFile(path), lenient_text(data).encode(), disk.now())

    def reword(self, entries: dict[int, Entry]) -> None:
        """Replaces the entries of these rows."""
        for num, entry in entries.items():
            query = "SELECT layer, path, line, checksum, differs FROM rows WHERE num = ?"
            layer, path, line, checksum, differs = self._database.execute(query, [num]).fetchone()
            self._delete([num])
            self._insert(layer, path, line, checksum, entry, entry, differs)
        # Joining them with their other copies would bring the newer words back.
        self._touched.clear()

    def finish(self) -> None:
        """Writes the buffered rows, joins the copies of each id that was touched, and updates the tallies."""
        self._flush()
        ids_to_join = self._database.execute(
            "SELECT id FROM rows WHERE id IN (SELECT value FROM json_each(?)) GROUP BY id "
            "HAVING count(*) > 1 OR NOT min(shown AND differs AND joined IS NULL)",
            [json.dumps(list(self._touched))],
        ).fetchall()
        for (entry_id,) in ids_to_join:
            self._join_copies(entry_id)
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

    def save(self, file: IndexedFile) -> None:
        self._database.execute(f"REPLACE INTO files VALUES ({', '.join('?' * len(file))})", file)

    def _replace_rows(self, file: IndexedFile, blocks: list[Block], place: Place, modified: int) -> None:
        """Replaces the file's rows. Those with unchanged text are kept, so an edit to a large file is cheap."""
        old: dict[tuple[str, int], list[tuple[int, int]]] = {}
        for num, entry_id, checksum, line in self._database.execute(
            "SELECT num, id, checksum, line FROM rows WHERE path = ? AND line >= ? ORDER BY line DESC",
            [file.path, file.tail_line],
        ):
            old.setdefault((entry_id, checksum), []).append((num, line))
        moved = []
        for line, block, prose in _pieces(blocks, file.tail_line, place, modified):
            checksum = crc32(block.raw.rstrip("\r\n").encode())
            if same := old.get((block.id, checksum)):
                num, old_line = same.pop()
                if old_line != line:
                    moved.append((line, num))
            elif block.id not in self._purged:
                entry = prose or read_entry(block.raw, block.id, place)
                self._insert(place.layer, file.path, line, checksum, entry, entry)
        self._database.executemany("UPDATE rows SET line = ? WHERE num = ?", moved)
        self._delete([num for rows in old.values() for num, _ in rows])

    def _join_copies(self, entry_id: str) -> None:
        """Joins the copies of an id within each layer, and each branch's copy with main's. Readers see the result."""
        from agent_mem.model.locations import path_for
        from agent_mem.model.merge.join import merge_all_copies

        layers: dict[str, list[tuple[int, str, int, int, Entry]]] = {}
        for layer, num, path, line, checksum, own in self._database.execute(
            "SELECT layer, num, path, line, checksum, own FROM rows WHERE id = ? ORDER BY layer != ?, path, line",
            [entry_id, MAIN],
        ).fetchall():
            layers.setdefault(layer, []).append((num, path, line, checksum, unpack(own)))
        on_main: list[Entry] = []
        for layer, copies in layers.items():
            self._delete([copy[0] for copy in copies])
            every = [*on_main, *(copy[-1] for copy in copies)]
            is_wrapped = any(own.forgotten for own in every) and any(
                self._is_wrapped(*copy[1:3], copy[-1]) for copy in copies
            )
            joined = every[-1] if every[-1].kind == PROSE else merge_all_copies(every, has_wrapped_copy=is_wrapped)
            differs = not on_main or (joined.kind != PROSE and [joined] != on_main)
            shown = next((copy for copy in copies if copy[1] == path_for(joined, layer)), copies[0])
            for copy in copies:
                self._insert(layer, *copy[1:], joined if copy is shown else None, differs)
            if layer == MAIN:
                on_main = [joined]

    def _is_wrapped(self, path: str, line: int, entry: Entry) -> bool:
        if entry.state != "live" or is_derived(entry.id):
            return False
        if path not in self._lines:
            self._lines[path] = self._store.lenient_text(path).split("\n")
        return any(map(is_wrapped_entry, self._lines[path][line - 1 : line]))

    def _insert(
        self,
        layer: str,
        path: str,
        line: int,
        checksum: int,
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
                "\n".join(entry.scope), path, line, checksum, "\n".join(marks),
                pack(own), None if entry is own or entry == own else pack(entry),
            )
        )  # fmt: skip
        self._touched.add(entry.id)
        if shown:
            self._words.append((num, *_words_of(entry)))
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

    def _delete(self, nums: list[int]) -> None:
        for num in nums:
            query = "SELECT layer, id, state, marks FROM rows WHERE num = ?"
            layer, entry_id, state, listed = self._database.execute(query, [num]).fetchone()
            marks = listed.split("\n") if listed else []
            self._touched.add(entry_id)
            if state == "live":
                self._tallies.subtract([(mark, layer) for mark in marks if mark[0] in (HOME, TOPIC)])
            self._database.executemany("DELETE FROM marks WHERE mark = ? AND num = ?", [(m, num) for m in marks])
        self._database.executemany("DELETE FROM rows WHERE num = ?", [(num,) for num in nums])
        self._database.executemany("DELETE FROM words WHERE rowid = ?", [(num,) for num in nums])


_RETIRED = ("superseded", "forgotten")


def _pieces(blocks: list[Block], line: int, place: Place, modified: int) -> Iterator[tuple[int, Block, Entry | None]]:
    """Yields each entry and paragraph with its line number. A paragraph is given as an entry of the kind "prose"."""
    for block in blocks:
        if block.id:
            yield line, block, None
        elif block.raw.strip():
            at, heading = line, ""
            for paragraph in paragraphs(block.raw):
                text = plain(paragraph).strip()
                if is_heading(text):
                    heading = text.lstrip("#").strip()
                elif is_content_block(paragraph):
                    name = "p" + base36(crc32(f"{place.home} {place.state} {text}".encode())).rjust(7, "0")
                    entry = Entry(name, modified, text, heading, kind=PROSE, home=place.home)
                    if place.state != "live":
                        entry = entry._replace(**{place.state: heading_time(place.day) or modified})  # type: ignore[arg-type]
                    leading = paragraph[: len(paragraph) - len(paragraph.lstrip())]
                    yield at + leading.count("\n"), Block(f"{heading}\n{text}", name), entry
                at += paragraph.count("\n")
        line += block.raw.count("\n")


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
