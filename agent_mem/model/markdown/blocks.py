"""Cutting a file into entries and the prose between them. The pieces join to the same text."""

import re
from collections.abc import Callable, Container, Iterator
from itertools import accumulate, repeat

from agent_mem.model.encoding import BOM, NO_BREAK_SPACE
from agent_mem.model.ids import derived_id, is_id
from agent_mem.model.markdown.conflict_markers import fence_after, find_conflicts
from agent_mem.model.markdown.entry_syntax import (
    ENTRY_START,
    ID_OPENER,
    LESSON_LABELS,
    heading_time,
    is_on_calendar,
    stale_day,
)
from agent_mem.model.markdown.reflow import first_comment, is_loose_lesson, loose_lesson_end

# Ends an entry where the prose below would otherwise read as more of it.
SEPARATOR = "<!-- -->"

_INDENTS = " \t" + NO_BREAK_SPACE
_LABELS = tuple(LESSON_LABELS.values())


class Block:
    """An entry, or prose if it has no id."""

    __slots__ = ("id", "raw", "twins")

    def __init__(self, raw: str, entry_id: str = "", twins: str = "") -> None:
        self.raw = raw
        self.id = entry_id
        # Set while the id is only derived. Blocks that share it are told apart by their order alone.
        self.twins = twins


def split_blocks(text: str, taken: Callable[[str], bool] | None = None) -> list[Block]:
    """When `text` is only the end of a file, `taken` tells which derived ids stand before it."""
    blocks = []
    if text.startswith(BOM) and ENTRY_START.match(text[1:40]):
        blocks.append(Block(BOM))
        text = text[1:]
    markers = {offset for conflict in find_conflicts(text) for offset in conflict}
    starts = [start for start in _entry_starts(text) if is_on_calendar(start[1])]
    notes_at_margin = _notes_at_margin(text, starts) if "<!-- note" in text else set()
    if notes_at_margin:
        starts = [start for start in starts if start.start() not in notes_at_margin]
    limits = [*[start.start() for start in starts], len(text)]
    if limits[0]:
        blocks.append(Block(text[: limits[0]]))
    twins_seen: dict[str, int] = {}
    for start, limit in zip(starts, limits[1:], strict=True):
        end = text.find("\n", start.end(), limit) + 1 or limit
        first_line = text[start.end() : end]
        entry_id, twins = _written_id(first_line), ""
        if end < limit:
            if not entry_id and (entry_id := _id_in_comment(first_comment(text, start.end(), limit))):
                end = text.find("\n", text.find(ID_OPENER + entry_id, start.end()), limit) + 1 or limit
            is_lesson = start[0][0] == "#"
            usual_end = _entry_end(text, end, limit, bool(entry_id), is_lesson, markers, notes_at_margin)
            if entry_id and is_lesson and is_loose_lesson(text, end) and loose_lesson_end(text, end, limit) > usual_end:
                end = loose_lesson_end(text, end, limit)
                usual_end = _entry_end(text, end, limit, True, False, markers, notes_at_margin)
            end = usual_end
        if not entry_id:
            twins = f"{heading_time(start[1])} {first_line.strip()}"
            number = twins_seen.get(twins, 0)
            while taken and taken(derived_id(twins, number)):
                number += 1
            entry_id, twins_seen[twins] = derived_id(twins, number), number + 1
        blocks.append(Block(text[start.start() : end], entry_id, twins))
        if end < limit:
            blocks.append(Block(text[end:limit]))
    return blocks


def _entry_starts(text: str) -> Iterator[re.Match[str]]:
    """Tried only where a line starts, which is several times quicker than a search."""
    offsets = accumulate([len(line) + 1 for line in text.split("\n")[:-1]], initial=0)
    return filter(None, map(ENTRY_START.match, repeat(text), offsets))


def _notes_at_margin(text: str, starts: list[re.Match[str]]) -> set[int]:
    """Returns the offsets of a lesson's notes that a formatter has moved to where entries start."""
    offsets, is_under_lesson = set(), False
    for start, limit in zip(starts, [*(start.start() for start in starts[1:]), len(text)], strict=False):
        if is_under_lesson and start[0][0] != "#" and first_comment(text, start.end(), limit).startswith("note "):
            offsets.add(start.start())
        else:
            is_under_lesson = start[0][0] == "#"
    return offsets


def _written_id(line: str) -> str:
    before, opener, rest = line.replace(NO_BREAK_SPACE, " ").rpartition(ID_OPENER)
    inside, closer, _ = rest.partition("-->")
    word = inside.split(None, 1)[0] if opener and closer and inside[:1].strip() else ""
    # After a backslash it is part of the text, as a formatter escapes that.
    return word if is_id(word) and before[-1:] != "\\" else ""


def _id_in_comment(inside: str) -> str:
    word = inside.split()[0].removeprefix("id:") if inside.startswith("id:") else ""
    return word if is_id(word) else ""


def is_heading(line: str) -> bool:
    return line.startswith("#") and line.lstrip("#")[:1] in (" ", "\t")


def _entry_end(
    text: str, offset: int, limit: int, has_id: bool, is_lesson: bool, markers: Container[int], notes: Container[int]
) -> int:
    """Where the entry whose second line starts at `offset` ends. Blank lines after it are prose."""
    end = offset
    after_blank = resolved = False
    fence = ""
    for line in text[offset:limit].split("\n"):
        line_start, offset = offset, offset + len(line) + 1
        if not line.strip(" \t\r"):
            after_blank = True
            continue
        if line_start in markers or line.startswith(SEPARATOR):
            break
        if has_id:
            # An unindented line in the middle of a lesson must not cut off its resolution.
            unfinished = is_lesson and not (resolved or after_blank or is_heading(line))
            is_part = line[0] in _INDENTS or line_start in notes or (is_lesson and line.startswith(_LABELS))
            if not (is_part or unfinished or stale_day(line.replace("\\", "", 2))):
                break
            resolved = resolved or line.startswith(LESSON_LABELS["resolution"])
        elif line.startswith("## [") or (after_blank and not fence and is_heading(line)):
            break
        fence = fence_after(line, fence)
        end, after_blank = min(offset, limit), False
    return end
