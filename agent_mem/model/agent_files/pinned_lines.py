"""Compares and combines versions of a pinned file's text line by line, whatever a formatter has done to them."""

import re
from collections.abc import Container
from typing import NamedTuple
from zlib import crc32

from agent_mem.model.agent_files.rule_text import neutralise

_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_FENCE = re.compile(r"\s*(?:```|~~~)")
# An entry's line ends with a comment in the store, and with its scope and id in a block.
_ENTRY_TAG = re.compile(r"(?:\(only in [^()]*\) )?(?:<!-- (?:id:|note )[^<>]*-->|\[(?:[0-9a-z]{8,10}|note)\])\s*$")


class Line(NamedTuple):
    text: str
    # Both are empty for a line that is only layout, such as a blank line or a code fence.
    checksum: str
    # This is the checksum of the line's paragraph or list item, which stays the same if that is wrapped differently.
    paragraph: str

    def is_in(self, checksums: Container[str]) -> bool:
        return self.checksum in checksums or self.paragraph in checksums


def _essence(line: str) -> str:
    """Returns the line without what a formatter or amem's escaping may change, or "" if it is only layout."""
    if _FENCE.match(line) or not any(map(str.isalnum, line)):
        return ""
    start = bullet.end() if (bullet := _BULLET.match(line)) else 0
    return re.sub(r"[\s*_\\\u200b]", "", neutralise(_ENTRY_TAG.sub("", line[start:])))


def split_lines(path: str, text: str) -> list[Line]:
    """Returns the lines of a pinned file's text. Equal lines of different files get different checksums."""
    prefix = _essence(path)

    def checksum(essence: str) -> str:
        return f"{crc32(f'{prefix} {essence}'.encode(errors='replace')):08x}" if essence else ""

    paragraphs: list[list[tuple[str, str]]] = []
    for line in text.split("\n"):
        essence = _essence(line)
        if not (paragraphs and essence and paragraphs[-1][-1][1]) or _BULLET.match(line):
            paragraphs.append([])
        paragraphs[-1].append((line, essence))
    lines = []
    for paragraph in paragraphs:
        whole = checksum("".join(essence for _, essence in paragraph))
        lines += [Line(line, checksum(essence), whole) for line, essence in paragraph]
    return lines


def checksums_of(path: str, text: str) -> set[str]:
    """Returns the checksums of the text's lines and paragraphs."""
    return {checksum for line in split_lines(path, text) for checksum in (line.checksum, line.paragraph)} - {""}


def with_only(lines: list[Line], kept: Container[str]) -> str:
    """Returns the text of the lines whose checksums are in `kept`, with their layout. It is "" if there are none."""
    remaining = [line for line in lines if not line.checksum or line.checksum in kept]
    text = "\n".join(line.text for line in remaining)
    if not any(line.checksum for line in remaining):
        return ""
    if len(remaining) == len(lines):
        return text
    without_empty_code = re.sub(r"(?m)^```.*\n\s*```$", "", text)
    return re.sub(r"\n{3,}", "\n\n", without_empty_code).strip("\n")


def with_added(lines: list[Line], other: list[Line], added: Container[str]) -> str:
    """Returns the text of `lines` with those of `other` whose checksums are in `added`, each near its neighbours."""
    from difflib import SequenceMatcher

    result: list[str] = []
    matcher = SequenceMatcher(None, [line.checksum for line in lines], [line.checksum for line in other])
    for tag, start, end, other_start, other_end in matcher.get_opcodes():
        result += [line.text for line in lines[start:end]]
        new = [line for line in other[other_start:other_end] if not line.checksum or line.checksum in added]
        if tag == "equal" or not any(line.checksum for line in new):
            continue
        if tag == "replace" and result[-1].strip() and new[0].text.strip() and not _BULLET.match(new[0].text):
            result.append("")
        result += [line.text for line in new]
    return "\n".join(result).strip("\n")
