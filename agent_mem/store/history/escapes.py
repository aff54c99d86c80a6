"""Finding what would lead a reader or writer of the store's history out of its folder."""

import os
import re

from agent_mem.store import disk
from agent_mem.store.checkout import is_ref_name

# Each of these names another repository's folder.
_POINTERS = ("commondir", "objects/info/alternates")


def find_escapes(folder: str) -> list[str]:
    """Returns paths in the git folder. A copied or cloned history can hold anything, and amem makes none of these."""
    found, below = [], [""]
    while below:
        parent = below.pop()
        try:
            items = list(os.scandir(os.path.join(folder, parent)))
        except (FileNotFoundError, NotADirectoryError):
            continue
        for item in items:
            path = parent + item.name
            # Users link their hooks, and amem never runs them.
            if path == "hooks":
                continue
            if item.is_dir(follow_symlinks=False):
                below.append(path + "/")
            elif not item.is_file(follow_symlinks=False) or _points_outside(path.lower(), item.path):
                found.append(path)
    return found


def _points_outside(path: str, file: str) -> bool:
    if path == "config":
        return bool(re.search(rb"(?i)\[\s*include|worktreeconfig", disk.read_bytes(file) or b""))
    if path == "head" or path.startswith("refs/"):
        text = os.fsdecode(disk.read_bytes(file) or b"").strip()
        return text.startswith("ref:") and not is_ref_name(text.removeprefix("ref:").strip())
    return path in _POINTERS
