"""Finding the conflict markers that git leaves in a file."""

from typing import NamedTuple

FENCES = ("```", "~~~")


class Conflict(NamedTuple):
    """The offset of each marker line. Without a common ancestor's part, `base` equals `middle`."""

    start: int
    base: int
    middle: int
    end: int


def find_conflicts(text: str) -> list[Conflict]:
    """Markers in a code fence are someone's example, and indented ones are an entry's text."""
    if "<<<<<<<" not in text:
        return []
    found: list[Conflict] = []
    in_fence: list[Conflict] | None = None
    marks: dict[str, int] = {}
    offset = 0
    for line in text.split("\n"):
        marker = line[:7] if line[7:8] in ("", " ", "\r") else ""
        if marker == "<" * 7:
            marks = {"start": offset}
        elif not marks and line.startswith(FENCES):
            in_fence = [] if in_fence is None else None
        elif marks and "middle" not in marks and marker in ("|" * 7, "=" * 7):
            marks.setdefault("base", offset)
            if marker == "=" * 7:
                marks["middle"] = offset
        elif "middle" in marks and marker == ">" * 7:
            (found if in_fence is None else in_fence).append(Conflict(**marks, end=offset))
            marks = {}
        offset += len(line) + 1
    # A fence that never closes hides nothing.
    return found + (in_fence or [])
