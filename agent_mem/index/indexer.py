"""Updates the index from those parts of the files that changed. The caller holds the lock and a transaction."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from zlib import crc32

from agent_mem.errors import AmemError
from agent_mem.index.row_writer import RowWriter
from agent_mem.index.rows import PROSE, IndexedFile
from agent_mem.model.encoding import decode_markdown, lenient_text, newline_of, plain
from agent_mem.model.entry import Entry
from agent_mem.model.ids import base36
from agent_mem.model.locations import PURGED, Place, place_of
from agent_mem.model.markdown.blocks import Block, is_heading, split_blocks
from agent_mem.model.markdown.conflict_markers import find_conflicts
from agent_mem.model.markdown.entry_syntax import heading_time, read_entry
from agent_mem.model.markdown.front_matter import front_matter
from agent_mem.model.markdown.parts import MIN_BYTES_TO_CUT, Span, part_spans
from agent_mem.model.markdown.prose import is_content_block, paragraphs
from agent_mem.store import disk
from agent_mem.store.store import Store

_SECONDS_BETWEEN_SAVES = 1

# The rows that may be kept, by their id and the checksum of their text. Each is its number, part and line.
_OldRows = dict[tuple[str, int], list[tuple[int, int, int]]]


class Indexer:
    def __init__(
        self, database: sqlite3.Connection, store: Store, rows: RowWriter, save_progress: Callable[[], None]
    ) -> None:
        """`save_progress` is called now and then, at points from which another process can go on."""
        self._database, self._store, self._rows, self._save_progress = database, store, rows, save_progress
        self._purged = store.purged_ids()
        self._next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES

    def drop(self, path: str) -> None:
        self._rows.delete([num for (num,) in self._database.execute("SELECT num FROM rows WHERE path = ?", [path])])
        for table in ("parts", "files"):
            self._database.execute(f"DELETE FROM {table} WHERE path = ?", [path])

    def update(self, known: IndexedFile, stat: os.stat_result) -> None:
        """Indexes a file in which anything may have changed. If it only grew a little, only its end is parsed."""
        signature, modified = disk.settled_signature(stat), stat.st_mtime_ns // 10**6
        try:
            self._update(known, signature, self._store.read(known.path) or b"", modified)
        except (AmemError, OSError) as error:
            self.drop(known.path)
            problem = f"{error} {getattr(error, 'hint', '')}".strip()
            # A file can become readable without changing, as when another program closes it, so it is tried again.
            self.save(IndexedFile(known.path, "" if isinstance(error, OSError) else signature, problem=problem))

    def _update(self, known: IndexedFile, signature: str, data: bytes, modified: int) -> None:
        may_have_grown = known.size and known.size <= len(data) < known.size + MIN_BYTES_TO_CUT
        start_is_same = may_have_grown and crc32(memoryview(data)[: known.size]) == known.checksum
        if start_is_same and len(data) == known.size:
            self.save(known._replace(signature=signature))
        elif start_is_same and known.tail and b"<<<<<<<" not in data:
            _check_text(known.path, data, [(known.tail, len(data))])
            self.extend(known._replace(signature=signature), data[known.tail :], modified)
        else:
            self._read_parts(IndexedFile(known.path, signature, len(data), crc32(data)), data, modified)

    def extend(self, known: IndexedFile, tail: bytes, modified: int) -> None:
        """Indexes a file that is unchanged up to `known.size`. `tail` is its content from `known.tail` on."""
        path, added = known.path, tail[known.size - known.tail :]
        grown = known._replace(
            size=known.size + len(added),
            checksum=crc32(added, known.checksum),
            characters=known.characters + len(added.decode()),
        )
        if not known.tail:
            self._read_parts(grown, tail, modified)
            return
        last_part = "SELECT num, lines_above FROM parts WHERE path = ? ORDER BY lines_above DESC LIMIT 1"
        part, lines_above = self._database.execute(last_part, [path]).fetchone()
        line = known.tail_line - lines_above

        def occurs_earlier(entry_id: str) -> bool:
            found = "SELECT 1 FROM rows INDEXED BY rows_by_id WHERE id = ? AND path = ? AND (part != ? OR line < ?)"
            return bool(self._database.execute(found, [entry_id, path, part, line]).fetchone())

        blocks, old = split_blocks(tail.decode(), occurs_earlier), self._old_rows(path, [part], line)
        self._put_rows(path, part, _pieces(blocks, line, place_of(path), modified), old)
        self._rows.delete([num for rows in old.values() for num, _, _ in rows])
        self.save(_with_tail(grown, blocks))

    def _read_parts(self, file: IndexedFile, data: bytes, modified: int) -> None:
        """Indexes the parts of a file that are new. A row whose text is unchanged is kept, even in another part."""
        path, place = file.path, place_of(file.path)
        # If this is cut short, the next process must find the file out of date.
        self.save(IndexedFile(path))
        spans = part_spans(data) if place.holds_entries else [(0, len(data))]
        new, outdated = self._match_parts(path, data, spans)
        _check_text(path, data, [span for span, _, _ in new])
        old, derived_ids = self._old_rows(path, outdated), set[str]()
        for (start, end), part, lines_above in new:
            text = data[start:end].decode()
            blocks = [Block(text if path != PURGED else "")]
            if place.holds_entries:
                blocks = split_blocks(text, derived_ids.__contains__ if start else None)
            self._put_rows(path, part, _pieces(blocks, 1, place, modified), old)
            derived_ids |= (own := {block.id for block in blocks if block.twins})
            if end == len(data):
                file = _with_tail(file._replace(tail=start, tail_line=lines_above + 1), blocks)
            elif not own:
                # The last part grows by appends, and derived ids depend on earlier parts. Any other can be trusted.
                checksum = crc32(memoryview(data)[start:end])
                self._database.execute("UPDATE parts SET checksum = ? WHERE num = ?", [checksum, part])
        self._rows.delete([num for rows in old.values() for num, _, _ in rows])
        self._database.executemany("DELETE FROM parts WHERE num = ?", [(part,) for part in outdated])
        start_text = data[: spans[0][1]].decode()
        header = front_matter(start_text)
        self.save(
            file._replace(
                newline=newline_of(start_text),
                description=header.values.get("description", ""),
                size_limit=header.limit,
                characters=len(data.decode()) if header.limit else 0,
                read_only=header.read_only,
                conflicts=len(find_conflicts(start_text)),
            )
        )

    def _match_parts(self, path: str, data: bytes, spans: list[Span]) -> tuple[list[tuple[Span, int, int]], list[int]]:
        """Records the file's parts. Returns each new one's span, number and lines above, and the old ones."""
        known: dict[tuple[int, int | None], list[int]] = {}
        for part, *key in self._database.execute("SELECT num, size, checksum FROM parts WHERE path = ?", [path]):
            known.setdefault((key[0], key[1]), []).append(part)
        new, lines_above = [], 0
        for start, end in spans:
            same = known.get((end - start, crc32(memoryview(data)[start:end]))) if end < len(data) else None
            if same:
                self._database.execute("UPDATE parts SET lines_above = ? WHERE num = ?", [lines_above, same.pop()])
            else:
                values = [path, lines_above, end - start]
                part = self._database.execute("INSERT INTO parts VALUES (NULL, ?, ?, ?, NULL)", values).lastrowid or 0
                new.append(((start, end), part, lines_above))
            lines_above += data.count(b"\n", start, end)
        outdated = [part for parts in known.values() for part in parts]
        self._database.executemany("UPDATE parts SET checksum = NULL WHERE num = ?", [(part,) for part in outdated])
        return new, outdated

    def _old_rows(self, path: str, parts: list[int], first_line: int = 0) -> _OldRows:
        old: _OldRows = {}
        query = "SELECT id, checksum, num, line FROM rows WHERE path = ? AND part = ? AND line >= ? ORDER BY line DESC"
        for part in parts:
            for entry_id, checksum, num, line in self._database.execute(query, [path, part, first_line]):
                old.setdefault((entry_id, checksum), []).append((num, part, line))
        return old

    def _put_rows(self, path: str, part: int, pieces: Iterable[tuple[int, Block, Entry | None]], old: _OldRows) -> None:
        """Gives each piece a row: one of `old`, which is taken out of there, or else a new one."""
        place = place_of(path)
        for line, block, prose in pieces:
            checksum = crc32(block.raw.rstrip("\r\n").encode())
            if same := old.get((block.id, checksum)):
                num, *position = same.pop()
                if position != [part, line]:
                    self._database.execute("UPDATE rows SET part = ?, line = ? WHERE num = ?", [part, line, num])
            elif block.id not in self._purged:
                entry = prose or read_entry(block.raw, block.id, place)
                self._rows.insert(place.layer, (path, part, line, checksum), entry, entry)
            if time.monotonic() > self._next_save:
                self._save_progress()
                self._next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES

    def fill(self, entries: Iterable[tuple[str, str, Entry]], files: Mapping[str, bytes]) -> None:
        """Adds entries, each after its layer and path, and the content of whole files."""
        for layer, path, entry in entries:
            self._rows.insert(layer, (path, 0, 1, 0), entry, entry)
        self._rows.leave_unjoined()
        for path, data in files.items():
            self._read_parts(IndexedFile(path), lenient_text(data).encode(), disk.now())

    def save(self, file: IndexedFile) -> None:
        self._database.execute(f"REPLACE INTO files VALUES ({', '.join('?' * len(file))})", file)


def _check_text(path: str, data: bytes, spans: list[Span]) -> None:
    """Raises AmemError if one of these parts is not text. The rest of the file was checked when it was indexed."""
    try:
        for start, end in spans:
            decode_markdown(data[start:end], path)
    except AmemError:
        # This gives the error with its line in the whole file.
        decode_markdown(data, f".context/{path}")


def _with_tail(file: IndexedFile, blocks: list[Block]) -> IndexedFile:
    """Moves the file's tail to its last entry. `blocks` start at the present tail."""
    last = max((at for at, block in enumerate(blocks) if block.id), default=0)
    before = "".join([block.raw for block in blocks[:last]])
    return file._replace(tail=file.tail + len(before.encode()), tail_line=file.tail_line + before.count("\n"))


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
