"""A tracked store's local level of review, as kept in the project's git folder.

Such a store has a `.local/` in each worktree, and `git clean` deletes it. Neither may turn review off.
"""

import os
from contextlib import suppress
from zlib import crc32

from agent_mem.model.paths import STORE_FOLDER
from agent_mem.model.settings import REVIEW_LEVELS
from agent_mem.store import disk
from agent_mem.store.project.tracked import is_tracked
from agent_mem.store.store import Store


def level_of_clone(store: Store) -> str:
    """Returns the level that was last set in any worktree of this clone, or "" if that was none or `off`."""
    path = _path(store)
    level = disk.os_text(disk.read_bytes(path) or b"") if path else ""
    return level if level in REVIEW_LEVELS and is_tracked(store) else ""


def save_level_of_clone(store: Store, level: str) -> None:
    # A sandbox may keep the git folder read-only, and this worktree has its own setting anyway.
    with suppress(OSError):
        if path := _path(store):
            os.remove(path) if level in ("", "off") else disk.replace_file(path, level.encode())


def in_other_worktrees(store: Store) -> list[Store]:
    """Returns the store as each other worktree of the clone has it, the main one first."""
    if not (checkout := store.checkout):
        return []
    inside = os.path.relpath(store.project, checkout.root)
    projects = [os.path.normpath(os.path.join(root, inside)) for root in checkout.all_roots() if root != checkout.root]
    return [Store(os.path.join(project, STORE_FOLDER), project) for project in projects]


def _path(store: Store) -> str:
    if store.is_personal or not (checkout := store.checkout):
        return ""
    inside = os.path.relpath(store.project, checkout.root)
    return os.path.join(checkout.common_dir, f"amem-review-{crc32(os.fsencode(inside)):08x}")
