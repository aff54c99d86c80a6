"""Reads who changed which lines of a tracked store, from the project's git history."""

import os
import re
from typing import NamedTuple

from agent_mem.model.paths import STORE_FOLDER
from agent_mem.store import disk
from agent_mem.store.git_program import ask_git
from agent_mem.store.store import Store

_MAX_COMMITS = 200
_LOG = (
    *("log", "--no-merges", f"--max-count={_MAX_COMMITS}", "--format=%x00%H %at %an", "--no-show-signature"),
    *("--patch", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames"),
)


class StoreCommit(NamedTuple):
    commit: str
    time: int
    author: str
    removed: list[str]
    added: list[str]
    # These entries were there before the commit, and the line with their id is now different.
    revised_ids: set[str]


def store_commits(store: Store, path: str = "") -> list[StoreCommit]:
    """Returns the recent commits that changed the store, or its file at `path`, oldest first."""
    log = ask_git(os.path.dirname(store.root), *_LOG, "HEAD", "--", f":(literal){STORE_FOLDER}/{path}") or ""
    records = disk.os_bytes(log).decode(errors="replace").split("\0")
    return [commit for commit in map(_parsed, reversed(records)) if commit]


def _parsed(record: str) -> StoreCommit | None:
    header = re.match(r"(\w{40,}) (\d+) (.*)", record)
    if not header:
        return None
    changed: dict[str, list[str]] = {"-": [], "+": []}
    is_in_hunk = False
    for line in record.split("\n"):
        if line.startswith(("@@", "diff ")):
            is_in_hunk = line[0] == "@"
        elif is_in_hunk and line[:1] in changed and line[1:].strip():
            changed[line[0]].append(line[1:].rstrip())
    removed, added = changed["-"], changed["+"]
    revised = _ids_in(set(removed)) & _ids_in(set(added) - set(removed))
    return StoreCommit(header[1], int(header[2]) * 1000, header[3], removed, added, revised)


def _ids_in(lines: set[str]) -> set[str]:
    return set(re.findall(r"<!-- id:(\w+)", "\n".join(lines)))
