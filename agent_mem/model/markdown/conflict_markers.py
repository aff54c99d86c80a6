"""Finding the conflict markers that git leaves in a file."""

from typing import NamedTuple

from agent_mem.model.encoding import BOM

FENCES = ("```", "~~~")


class Conflict(NamedTuple):
    """The offset of each marker line. Without a common ancestor's part, `base` equals `middle`."""

    start: int
    base: int
    middle: int
    end: int


def fence_after(line: str, fence: str) -> str:
    """The code fence that is open below `line`, given the one open above it. Empty for none."""
    if not line.startswith(FENCES):
        return fence
    rest = line.lstrip(line[0])
    if fence:
        return "" if line.startswith(fence) and not rest.strip() else fence
    # With more backticks on the line, it is inline code.
    return "" if line[0] == "`" and "`" in rest else line.removesuffix(rest)


def find_conflicts(text: str) -> list[Conflict]:
    """Markers in a code fence are someone's example, and indented ones are an entry's text."""
    if "<<<<<<<" not in text:
        return []
    found: list[Conflict] = []
    fence = ""
    in_fence: list[Conflict] = []
    marks: dict[str, int] = {}
    offset = int(text.startswith(BOM))
    for line in text[offset:].split("\n"):
        marker = line[:7] if line[7:8] in ("", " ", "\r") else ""
        if marker == "<" * 7:
            marks = {"start": offset}
        elif not marks and line.startswith(FENCES):
            fence = fence_after(line, fence)
            if not fence:
                in_fence = []
        elif marks and "middle" not in marks and marker in ("|" * 7, "=" * 7):
            marks.setdefault("base", offset)
            if marker == "=" * 7:
                marks["middle"] = offset
        elif "middle" in marks and marker == ">" * 7:
            (in_fence if fence else found).append(Conflict(**marks, end=offset))
            marks = {}
        offset += len(line) + 1
    # A fence that never closes hides nothing.
    return found + in_fence
