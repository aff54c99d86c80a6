"""Finds, writes and removes amem's marked block in a file that people also edit.

`without_block` reverses `with_block` byte for byte, and needs nothing but the text to do so.
"""

from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.encoding import BOM, CR_HINT, bom_of, newline_of, plain
from agent_mem.model.markdown.front_matter import front_matter

_OPENING, _CLOSING = "<!-- amem:begin", "<!-- amem:end"
BEGIN = f"{_OPENING} (written by `amem sync`; edit .context/ instead) -->"
END = f"{_CLOSING} -->"


class Block(NamedTuple):
    # The block runs from the start of the first marker to the end of the last, not counting its line end.
    start: int
    end: int
    body: str


def find_block(text: str, name: str) -> Block | None:
    """Returns amem's block, or None. Raises an error that names the file if the markers are damaged."""
    if f"\r{_CLOSING}" in text:
        raise AmemError(f"{name} has lines that end in CR alone.", CR_HINT)
    markers = []
    offset = len(bom_of(text))
    for number, line in enumerate(text[offset:].split("\n"), 1):
        if line.lstrip().startswith((_OPENING, _CLOSING)):
            markers.append((number, line.strip(), offset, offset + len(line.removesuffix("\r"))))
        offset += len(line) + 1
    if not markers:
        return None
    (_, first, start, body_start), (_, last, body_end, end) = markers[0], markers[-1]
    if len(markers) != 2 or not (first.startswith(_OPENING) and first.endswith("-->") and last == END):
        raise AmemError(
            f"The amem markers in {name} are damaged (line {', '.join(str(marker[0]) for marker in markers[:6])}).",
            f"Leave one `{_OPENING} -->` line and one `{END}` line after it, or delete the block with its markers.",
        )
    return Block(start, end, plain(text[body_start:body_end]).strip("\n"))


def with_block(text: str, body: str, name: str, *, on_top: bool = False) -> str:
    """Returns the text with `body` in amem's block.

    An existing block stays where it is. A new one goes at the end or, with `on_top`, right after any front matter.
    """
    found = find_block(text, name)
    newline = newline_of(text[found.start :] if found else text)
    block = f"{BEGIN}\n{body}\n{END}".replace("\n", newline)
    if found:
        return text[: found.start] + block + text[found.end :]
    if not text.removeprefix(BOM):
        return text + block + newline
    top = front_matter(text).end or len(bom_of(text))
    if on_top and text[top:]:
        return text[:top] + block + 2 * newline + text[top:]
    if text.endswith("\n"):
        return text + newline + block + newline
    # The file had no final newline, so it gets none. That lets `without_block` restore it exactly.
    return text + 2 * newline + block


def without_block(text: str, name: str) -> str:
    """Removes amem's block, and the blank line that `with_block` added with it."""
    if not (found := find_block(text, name)):
        return text
    newline = newline_of(text[found.start :])
    before, after = text[: found.start], text[found.end :]
    if not after:
        return before.removesuffix(newline).removesuffix(newline)
    after = after.removeprefix("\r").removeprefix("\n")
    if before.endswith("\n" + newline):
        return before.removesuffix(newline) + after
    return before + after.removeprefix(newline)
