"""Asks the project's git for the commits that took an earlier one back."""

import re
from typing import NamedTuple

from agent_mem.store import disk
from agent_mem.store.git_program import ask_git

_MAX_REVERTS = 100
# git writes the first of these lines itself, and the others are trailers. None gives a reason.
_BOILERPLATE = r"(?mi)^This reverts commit \w+(?:, reversing\s+changes made to \w+)?\.?|^[\w-]+-(?:by|id): .*"


class Revert(NamedTuple):
    time: int
    author: str
    email: str
    message: str
    was_made_here: bool


def reverts(project: str, seconds: float) -> list[Revert]:
    """Returns the newest reverts of the current branch. There are none if git is missing or takes too long."""
    patterns = ("-i", "-E", "--grep=^This reverts commit", "--grep=^Revert[ :(]")
    command = ("log", "-z", "--format=%H%n%at%n%an%n%ae%n%B", f"--max-count={_MAX_REVERTS}", *patterns, "HEAD", "--")
    commits = [text.split("\n", 4) for text in (ask_git(project, *command, seconds=seconds) or "").split("\0") if text]
    if not commits:
        return []
    reflog = ask_git(project, "log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--", seconds=seconds) or ""
    made_here = set(re.findall(r"(?m)^(\w+) (?:commit|revert)\b", reflog))
    return [
        Revert(int(time or 0) * 1000, _as_text(author), email, _reason(message), name in made_here)
        for name, time, author, email, message in commits
    ]


def _reason(message: str) -> str:
    return " ".join(re.sub(_BOILERPLATE, "", _as_text(message)[:10_000]).split())


def _as_text(output: str) -> str:
    return disk.os_bytes(output).decode(errors="replace")
