"""Telling a store from another tool's folder of the same name, by what it holds."""

import os
import re
from contextlib import suppress

from agent_mem.model.locations import CONFIG, KIND_FILES, ROADMAP, SESSIONS

# Only amem and the npm tool make these.
_OWN_PATHS = (*KIND_FILES.values(), SESSIONS, "system/conventions.md", "system/project.md", ".reflect-state.json")
_OWN_SETTING = rb"agent-mem|(?m:^(?:\xef\xbb\xbf)?(?:auto_commit|reflection|compact|branch|format: *\d+ *\r?$)\b)"
_ENTRY = rb"(?m)^(?:\xef\xbb\xbf)?(?:[-*+]|###)\s+\\?\[\d{4}-\d\d-\d\d"
_BYTES_READ = 64 * 1024


def is_store(root: str) -> bool:
    def has(path: str) -> bool:
        return os.path.lexists(os.path.join(root, path))

    if not os.path.isdir(root):
        return False
    if has(ROADMAP) and any(map(has, (CONFIG, "memory", "system"))):
        return True
    if any(map(has, (*_OWN_PATHS, ".local/journal"))):
        return True
    # A store whose files are all gone still has its history, and a killed `init` or clone leaves its note.
    names = set(os.listdir(root)) - {".local", ".git"}
    if not names and any(map(has, (".git", ".local/history", ".local/writing", ".local/init-unfinished"))):
        return True
    if any(b"<!-- id:" in _start_of(os.path.join(root, name)) for name in names):
        return True
    if re.search(_OWN_SETTING, _start_of(os.path.join(root, CONFIG))):
        return True
    folders = (os.path.join(root, name) for name in ("memory", "system", "archive", "branches"))
    folders = (folder for folder in folders if not os.path.islink(folder))
    files = (os.path.join(parent, name) for top in folders for parent, _, names in os.walk(top) for name in names)
    return any(re.search(_ENTRY, _start_of(file)) for file in files)


def _start_of(path: str) -> bytes:
    if os.path.isfile(path) and not os.path.islink(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(_BYTES_READ)
    return b""
