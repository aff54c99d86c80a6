"""Cuts a large file into parts that can each be parsed alone, so that the cost of a change follows its size.

A part starts at an entry whose id begins in a certain way. So an edit moves no boundary, and two versions of a file
have most of their parts in common.
"""

import re
from itertools import pairwise

from agent_mem.model.limits import KIB
from agent_mem.model.markdown.entry_syntax import is_valid_time

# The offsets of a part's start and end.
Span = tuple[int, int]

MIN_BYTES_TO_CUT = 128 * KIB
# Ids are random, so about one entry in 300 starts a part.
_ID_START, _NEXT_DIGITS = b"<!-- id:a", b"0123"
_FIRST_LINE = rb"(?:-|###) \[([1-8]\d{3}-\d\d-\d\d \d\d:\d\d)\] [^<\n]*<!-- id:\w+ [^<\n]*-->\r?\n"
_WITHOUT_ID = rb"\n(?:[-*+]|###)[ \t\xc2\xa0]+\\?\[[1-8]\d{3}-\d\d-\d\d(?! STALE)(?![^\n]*<!-- id:\w{4})"


def part_spans(data: bytes) -> list[Span]:
    """Returns the file's parts. A small file is one part, and so is one that has conflict markers."""
    starts, at = [0], 0
    if len(data) >= MIN_BYTES_TO_CUT and b"<<<<<<<" not in data:
        first_line = re.compile(_FIRST_LINE)
        while (at := data.find(_ID_START, at + 1)) > 0:
            after = at + len(_ID_START)
            if data[after : after + 1] in _NEXT_DIGITS and (start := data.rfind(b"\n", 0, at) + 1) > starts[-1]:
                found = first_line.match(data, start)
                starts += [start] if found and is_valid_time(found[1].decode()) else []
    return list(pairwise([*starts, len(data)]))


def has_all_ids(data: bytes) -> bool:
    """Whether each entry has its id written. A derived id depends on the entries before it, in any part."""
    first_line = data[: data.find(b"\n") + 1 or None].removeprefix(b"\xef\xbb\xbf")
    return not (re.search(_WITHOUT_ID, data) or re.match(_WITHOUT_ID, b"\n" + first_line))


def common_parts(*versions: bytes) -> list[list[Span]]:
    """Returns the parts that all versions have, as their spans in each version.

    The first and the last part never count, since they have the front matter and the place for new entries.
    """
    first, *others = found = [_inner_parts(data) for data in versions]
    view = memoryview(versions[0])
    same = [
        key
        for key, (start, end) in first.items()
        if all(
            key in parts and data.startswith(view[start:end], parts[key][0])
            for parts, data in zip(others, versions[1:], strict=True)
        )
    ]
    return [[parts[key] for key in same] for parts in found]


def _inner_parts(data: bytes) -> dict[tuple[bytes, int], Span]:
    """Maps each part's first line and length to its span."""
    return {(data[start : data.find(b"\n", start)], end - start): (start, end) for start, end in part_spans(data)[1:-1]}


def with_parts_replaced(data: bytes, replacements: dict[Span, bytes]) -> bytes:
    if not replacements:
        return data
    pieces, at = [], 0
    for start, end in sorted(replacements):
        pieces += [data[at:start], replacements[start, end]]
        at = end
    return b"".join((*pieces, data[at:]))
