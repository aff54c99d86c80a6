"""Where the store keeps its history."""

import os

from agent_mem.store.local_files import HISTORY
from agent_mem.store.store import Store


def own_git_dir(store: Store) -> str:
    return os.path.join(store.root, ".git")


def tracked_git_dir(store: Store) -> str:
    """Returns the history's place in a tracked store, where git would record a nested `.git` as a gitlink."""
    return store.local(HISTORY)


def git_dir(store: Store) -> str:
    """Returns the folder of the store's history, or an empty string if it has none yet."""
    # A link could lead to any repository, the project's own included.
    if os.path.isdir(own_git_dir(store)) and not os.path.islink(own_git_dir(store)):
        return own_git_dir(store)
    return tracked_git_dir(store) if os.path.isdir(tracked_git_dir(store)) else ""
