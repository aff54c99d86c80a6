"""The store's line in the project's `.gitignore`."""

import os

from agent_mem.store import disk
from agent_mem.store.project_git import visible_to_project
from agent_mem.store.store import Store

_COMMENT = b"# agent-mem (local only)"
_PATTERN = b".context/"


def _gitignore(store: Store) -> str:
    return os.path.join(os.path.dirname(store.root), ".gitignore")


def ignore_store(store: Store) -> bool:
    """Tells whether a line had to be added."""
    if not visible_to_project(store):
        return False
    old = disk.read_bytes(_gitignore(store)) or b""
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    # A file with no final newline still has none, so that taking the lines out restores it exactly.
    lines = newline.join((_COMMENT, _PATTERN))
    disk.replace_file(_gitignore(store), old + (lines + newline if old[-1:] in b"\n" else newline + lines))
    return True
