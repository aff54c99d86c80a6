"""Where the store keeps its history."""

import os

from agent_mem.store.local_files import HISTORY
from agent_mem.store.store import Store


def own_git_dir(store: Store) -> str:
    return os.path.join(store.root, ".git")


def tracked_git_dir(store: Store) -> str:
    """In a store that the project tracks, a nested `.git` would be recorded as an empty gitlink."""
    return store.local(HISTORY)


def git_dir(store: Store) -> str:
    """Empty if the store has no history yet."""
    # A link could lead to any repository, the project's own included.
    if os.path.isdir(own_git_dir(store)) and not os.path.islink(own_git_dir(store)):
        return own_git_dir(store)
    return tracked_git_dir(store) if os.path.isdir(tracked_git_dir(store)) else ""
