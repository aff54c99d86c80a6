"""Finds links and settings in the store's history that would make git read or write outside its folder."""

import os
import re

from agent_mem.store import disk
from agent_mem.store.checkout import is_ref_name

# Each of these files points git at another repository's folder.
_POINTER_FILES = ("commondir", "objects/info/alternates")


def find_escapes(folder: str) -> list[str]:
    """Returns the paths, relative to the git folder, of links, special files and settings that point outside it.

    amem creates none of these, but a copied or cloned history can hold anything.
    """
    found, to_visit = [], [""]
    while to_visit:
        parent = to_visit.pop()
        try:
            items = list(os.scandir(os.path.join(folder, parent)))
        except (FileNotFoundError, NotADirectoryError):
            continue
        for item in items:
            path = parent + item.name
            # Users often link their hooks. That is harmless, because amem never runs them.
            if path == "hooks":
                continue
            if item.is_dir(follow_symlinks=False):
                to_visit.append(path + "/")
            elif not item.is_file(follow_symlinks=False) or _points_outside(path.lower(), item.path):
                found.append(path)
    return found


def _points_outside(path: str, file: str) -> bool:
    if path == "config":
        return bool(re.search(rb"(?i)\[\s*include|worktreeconfig", disk.read_bytes(file) or b""))
    if path == "head" or path.startswith("refs/"):
        text = disk.os_text(disk.read_bytes(file) or b"").strip()
        return text.startswith("ref:") and not is_ref_name(text.removeprefix("ref:").strip())
    return path in _POINTER_FILES
