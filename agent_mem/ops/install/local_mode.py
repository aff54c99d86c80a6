"""Tells whether `install --local` or `--global` is in force. The start hook asks, so this stays light."""

import os
from typing import Any

from agent_mem.store.local_files import INSTALLED
from agent_mem.store.store import Store

# The ledger's other sections are named by relative paths, so this name is free.
LOCAL_SECTION = "/local"
# `install --global` keeps its ledger in this file of the home folder.
HOME_LEDGER = ".amem-installed.json"


def local_installs(store: Store, ledger: dict[str, Any]) -> dict[str, list[str]]:
    """Returns the names of the clients that were set up with `--local`, for each worktree that still exists."""
    saved = ledger.get(LOCAL_SECTION)
    return {
        worktree: [name for name in names if isinstance(name, str)]
        for worktree, names in (saved.items() if isinstance(saved, dict) else ())
        if isinstance(names, list) and os.path.isdir(os.path.join(os.path.dirname(store.root), worktree))
    }


def is_installed_locally(store: Store) -> bool:
    """Whether the mode is on. It holds in every worktree, since they share the store and the team's hooks."""
    return bool(local_installs(store, store.load_local(INSTALLED)))


def is_installed_globally() -> bool:
    return os.path.exists(os.path.join(os.path.expanduser("~"), HOME_LEDGER))
