"""Finds the conflict markers that git leaves in a file."""

from typing import NamedTuple

from agent_mem.model.encoding import bom_of

FENCES = ("```", "~~~")


class Conflict(NamedTuple):
    """The offset of each marker line of one conflict. If it shows no merge base, `base` equals `middle`."""

    start: int
    base: int
    middle: int
    end: int


def fence_after(line: str, fence: str) -> str:
    """Returns the code fence that is open after `line`, given the one open before it. An empty string means none."""
    if not line.startswith(FENCES):
        return fence
    rest = line.lstrip(line[0])
    if fence:
        return "" if line.startswith(fence) and not rest.strip() else fence
    # If the line has more backticks further on, it is inline code and not a fence.
    return "" if line[0] == "`" and "`" in rest else line.removesuffix(rest)


def find_conflicts(text: str) -> list[Conflict]:
    """Returns the conflicts in `text`.

    Markers inside a code fence are ignored as examples, and indented ones as part of an entry's text.
    """
    if "<<<<<<<" not in text:
        return []
    found: list[Conflict] = []
    fence = ""
    in_fence: list[Conflict] = []
    offsets: dict[str, int] = {}
    offset = len(bom_of(text))
    for line in text[offset:].split("\n"):
        marker = line[:7] if line[7:8] in ("", " ", "\r") else ""
        if marker == "<" * 7:
            offsets = {"start": offset}
        elif not offsets and line.startswith(FENCES):
            fence = fence_after(line, fence)
            if not fence:
                in_fence = []
        elif offsets and "middle" not in offsets and marker in ("|" * 7, "=" * 7):
            offsets.setdefault("base", offset)
            if marker == "=" * 7:
                offsets["middle"] = offset
        elif "middle" in offsets and marker == ">" * 7:
            (in_fence if fence else found).append(Conflict(**offsets, end=offset))
            offsets = {}
        offset += len(line) + 1
    # Conflicts after a fence that is never closed count as real.
    return found + in_fence
