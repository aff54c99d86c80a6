"""Finding the store that serves a folder."""

import os

from agent_mem.errors import AmemError
from agent_mem.model.paths import STORE_FOLDER
from agent_mem.store.checkout import find_checkout, upwards
from agent_mem.store.store import Store


def existing_folder(folder: str | os.PathLike[str]) -> str:
    if not os.path.isdir(folder):
        raise AmemError(f"{os.fspath(folder)} is not a folder.", "Name the project's folder.")
    return os.path.realpath(folder)


def find_store(folder: str) -> Store | None:
    """The nearest at or above `folder`; failing that, the one in another worktree of its repository."""
    for parent in upwards(folder):
        if os.path.isdir(os.path.join(parent, STORE_FOLDER)):
            return _seen_from(folder, parent)
    if checkout := find_checkout(folder):
        inside = upwards(folder)[: upwards(folder).index(checkout.root) + 1]
        for project in inside:
            for root in checkout.all_roots():
                twin = os.path.normpath(os.path.join(root, os.path.relpath(project, checkout.root)))
                if os.path.isdir(os.path.join(twin, STORE_FOLDER)):
                    return Store(os.path.join(twin, STORE_FOLDER), project)
    return None


def require_store(folder: str) -> Store:
    if store := find_store(folder):
        return store
    raise AmemError(f"No .context/ found in {folder} or above.", "Run `amem init` in the project's folder.")


def store_for_project(folder: str) -> Store:
    """The store that belongs to exactly this folder, whether or not it exists yet.

    A new one goes in the main worktree, so that removing a linked worktree removes no memory.
    """
    found = find_store(folder)
    if found and found.project == folder:
        return found
    checkout = find_checkout(folder)
    parent = os.path.join(checkout.main_root, os.path.relpath(folder, checkout.root)) if checkout else folder
    return Store(os.path.join(os.path.normpath(parent), STORE_FOLDER), folder)


def _seen_from(folder: str, parent: str) -> Store:
    """A worktree kept inside the main one shares its store, but has its own code."""
    checkout = find_checkout(folder)
    nested = checkout and checkout.root != parent and checkout.main_root == parent
    return Store(os.path.join(parent, STORE_FOLDER), checkout.root if checkout and nested else parent)
