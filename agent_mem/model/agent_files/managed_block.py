"""The one marked block that we own in a file that people write too.

`without_block` undoes `with_block` byte for byte, from the text alone.
"""

from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.encoding import BOM, CR_HINT, newline_of, plain
from agent_mem.model.markdown.front_matter import front_matter

_OPENING, _CLOSING = "<!-- amem:begin", "<!-- amem:end"
BEGIN = f"{_OPENING} (written by `amem sync`; edit .context/ instead) -->"
END = f"{_CLOSING} -->"


class Block(NamedTuple):
    # From the first marker to the end of the last, without its line end.
    start: int
    end: int
    body: str


def find_block(text: str, name: str) -> Block | None:
    if f"\r{_CLOSING}" in text:
        raise AmemError(f"{name} has lines that end in CR alone.", CR_HINT)
    marks, at = [], int(text.startswith(BOM))
    for number, line in enumerate(text[at:].split("\n"), 1):
        if line.lstrip().startswith((_OPENING, _CLOSING)):
            marks.append((number, line.strip(), at, at + len(line.removesuffix("\r"))))
        at += len(line) + 1
    if not marks:
        return None
    (_, first, start, inside), (_, last, outside, end) = marks[0], marks[-1]
    if len(marks) != 2 or not (first.startswith(_OPENING) and first.endswith("-->") and last == END):
        raise AmemError(
            f"The amem markers in {name} are damaged (line {', '.join(str(mark[0]) for mark in marks[:6])}).",
            f"Leave one `{_OPENING} -->` line and one `{END}` line after it, or delete the block with its markers.",
        )
    return Block(start, end, plain(text[inside:outside]).strip("\n"))


def with_block(text: str, body: str, name: str, *, on_top: bool = False) -> str:
    """A block stays where it is. A new one goes last, or first after any front matter."""
    found = find_block(text, name)
    newline = newline_of(text[found.start :] if found else text)
    block = f"{BEGIN}\n{body}\n{END}".replace("\n", newline)
    if found:
        return text[: found.start] + block + text[found.end :]
    if not text.removeprefix(BOM):
        return text + block + newline
    top = front_matter(text).end or int(text.startswith(BOM))
    if on_top and text[top:]:
        return text[:top] + block + 2 * newline + text[top:]
    # A file with no final newline still has none.
    return text + newline + block + newline if text.endswith("\n") else text + 2 * newline + block


def without_block(text: str, name: str) -> str:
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
