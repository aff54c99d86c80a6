"""Splits a file into blocks: its entries and the prose between them. Joined, the blocks equal the original text."""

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
    is_valid_time,
    stale_day,
)
from agent_mem.model.markdown.reflow import first_comment, is_reformatted_lesson, reformatted_lesson_end

# This line ends an entry when the prose below it would otherwise be parsed as part of it.
SEPARATOR = "<!-- -->"

_INDENTS = " \t" + NO_BREAK_SPACE
_LABELS = tuple(LESSON_LABELS.values())


class Block:
    """An entry, or prose if it has no id."""

    __slots__ = ("id", "raw", "twins")

    def __init__(self, raw: str, entry_id: str = "", twins: str = "") -> None:
        self.raw = raw
        self.id = entry_id
        # This is set only while the id is derived, and not written in the file. It holds the entry's time and first
        # line. Blocks with the same value are "twins", whose ids depend on their order in the file.
        self.twins = twins


def split_blocks(text: str, taken: Callable[[str], bool] | None = None) -> list[Block]:
    """Splits `text` into entries and prose.

    If `text` is only the end of a file, `taken` returns whether a derived id is already used in the earlier part.
    """
    blocks = []
    if text.startswith(BOM) and ENTRY_START.match(text[1:40]):
        blocks.append(Block(BOM))
        text = text[1:]
    conflict_markers = {offset for conflict in find_conflicts(text) for offset in conflict}
    starts = [start for start in _entry_starts(text) if is_valid_time(start[1])]
    notes_at_margin = _notes_at_margin(text, starts) if "<!-- note" in text else set()
    if notes_at_margin:
        starts = [start for start in starts if start.start() not in notes_at_margin]
    limits = [*[start.start() for start in starts], len(text)]
    if limits[0]:
        blocks.append(Block(text[: limits[0]]))
    twin_counts: dict[str, int] = {}
    for start, limit in zip(starts, limits[1:], strict=True):
        end = text.find("\n", start.end(), limit) + 1 or limit
        first_line = text[start.end() : end]
        entry_id, twins = _written_id(first_line), ""
        if end < limit:
            if not entry_id and (entry_id := _id_in_comment(first_comment(text, start.end(), limit))):
                # A formatter wrapped the first line, so the comment is on a later one.
                end = text.find("\n", text.find(ID_OPENER + entry_id, start.end()), limit) + 1 or limit
            is_lesson = start[0][0] == "#"
            end_by_indent = _entry_end(text, end, limit, bool(entry_id), is_lesson, conflict_markers, notes_at_margin)
            if (
                entry_id
                and is_lesson
                and is_reformatted_lesson(text, end)
                and reformatted_lesson_end(text, end, limit) > end_by_indent
            ):
                # A formatter removed the indentation that shows where the lesson ends.
                end = reformatted_lesson_end(text, end, limit)
                end_by_indent = _entry_end(text, end, limit, True, False, conflict_markers, notes_at_margin)
            end = end_by_indent
        if not entry_id:
            twins = f"{heading_time(start[1])} {first_line.strip()}"
            number = twin_counts.get(twins, 0)
            while taken and taken(derived_id(twins, number)):
                number += 1
            entry_id, twin_counts[twins] = derived_id(twins, number), number + 1
        blocks.append(Block(text[start.start() : end], entry_id, twins))
        if end < limit:
            blocks.append(Block(text[end:limit]))
    return blocks


def _entry_starts(text: str) -> Iterator[re.Match[str]]:
    """Finds the lines that look like the start of an entry.

    Trying a match at the start of each line is several times faster than a search.
    """
    offsets = accumulate([len(line) + 1 for line in text.split("\n")[:-1]], initial=0)
    return filter(None, map(ENTRY_START.match, repeat(text), offsets))


def _notes_at_margin(text: str, starts: list[re.Match[str]]) -> set[int]:
    """Returns the offsets of lessons' notes that a formatter has unindented, so that they look like entries."""
    offsets, is_under_lesson = set(), False
    for start, limit in zip(starts, [*(start.start() for start in starts[1:]), len(text)], strict=False):
        if is_under_lesson and start[0][0] != "#" and first_comment(text, start.end(), limit).startswith("note "):
            offsets.add(start.start())
        else:
            is_under_lesson = start[0][0] == "#"
    return offsets


def _written_id(line: str) -> str:
    """Returns the id in the line's comment, or an empty string."""
    before, opener, rest = line.replace(NO_BREAK_SPACE, " ").rpartition(ID_OPENER)
    inside, closer, _ = rest.partition("-->")
    word = inside.split(None, 1)[0] if opener and closer and inside[:1].strip() else ""
    # A comment after a backslash is part of the entry's text: a formatter escaped it.
    return word if is_id(word) and before[-1:] != "\\" else ""


def _id_in_comment(inside: str) -> str:
    word = inside.split()[0].removeprefix("id:") if inside.startswith("id:") else ""
    return word if is_id(word) else ""


def is_heading(line: str) -> bool:
    return line.startswith("#") and line.lstrip("#")[:1] in (" ", "\t")


def _entry_end(
    text: str,
    offset: int,
    limit: int,
    has_id: bool,
    is_lesson: bool,
    conflict_markers: Container[int],
    margin_notes: Container[int],
) -> int:
    """Returns the offset at which an entry ends, given the `offset` of its second line.

    Blank lines after the entry count as prose. `conflict_markers` and `margin_notes` hold the offsets of such lines.
    """
    end = offset
    after_blank = has_resolution = False
    fence = ""
    for line in text[offset:limit].split("\n"):
        line_start, offset = offset, offset + len(line) + 1
        if not line.strip(" \t\r"):
            after_blank = True
            continue
        if line_start in conflict_markers or line.startswith(SEPARATOR):
            break
        if has_id:
            # An unindented line in the middle of a lesson must not cut off its resolution.
            awaits_resolution = is_lesson and not (has_resolution or after_blank or is_heading(line))
            is_continuation = (
                line[0] in _INDENTS or line_start in margin_notes or (is_lesson and line.startswith(_LABELS))
            )
            if not (is_continuation or awaits_resolution or stale_day(line.replace("\\", "", 2))):
                break
            has_resolution = has_resolution or line.startswith(LESSON_LABELS["resolution"])
        elif line.startswith("## [") or (after_blank and not fence and is_heading(line)):
            break
        fence = fence_after(line, fence)
        end, after_blank = min(offset, limit), False
    return end
