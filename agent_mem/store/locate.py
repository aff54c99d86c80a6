"""Finding the store that serves a folder."""

import os
from collections.abc import Iterator

from agent_mem.errors import AmemError
from agent_mem.model.paths import STORE_FOLDER
from agent_mem.store.checkout import find_checkout, upwards
from agent_mem.store.personal import personal_store
from agent_mem.store.recognition import is_store
from agent_mem.store.store import Store


def existing_folder(folder: str | os.PathLike[str]) -> str:
    if not os.path.isdir(folder):
        raise AmemError(f"{os.fspath(folder)} is not a folder.", "Name the project's folder.")
    return os.path.realpath(folder)


def find_store(folder: str) -> Store | None:
    """Returns the nearest store in the repository, else the one in another of its worktrees, else one above it."""
    for holder, project in _candidates(folder):
        root = os.path.join(holder, STORE_FOLDER)
        _refuse_tracked_link(root)
        if is_store(root):
            return Store(root, project)
    return None


def _candidates(folder: str) -> Iterator[tuple[str, str]]:
    """Yields each folder that may hold the store, with the folder of the code that the store would then be about."""
    parents = upwards(folder)
    checkout = find_checkout(folder)
    inside = parents[: parents.index(checkout.root) + 1] if checkout else []
    yield from ((parent, parent) for parent in inside)
    if checkout:
        others = [root for root in checkout.all_roots() if root != checkout.root]
        for project in inside:
            relative = os.path.relpath(project, checkout.root)
            yield from ((os.path.normpath(os.path.join(root, relative)), project) for root in others)
    yield from ((parent, parent) for parent in parents[len(inside) :])


def _refuse_tracked_link(root: str) -> None:
    if os.path.islink(root):
        from agent_mem.store.project.git_index import git_tracks

        if git_tracks(root):
            raise AmemError(
                f"Ignored {root}: it is a symbolic link that the project's git tracks, so anyone could have aimed it.",
                "If you made it, run `git rm --cached .context` and add .context to .gitignore. If not, delete it.",
            )


def require_store(folder: str) -> Store:
    if store := find_store(folder):
        return store
    from agent_mem.store.team_hint import team_hint

    hint = team_hint(folder) or "Run `amem init` in the project's folder."
    if os.path.isdir(os.path.join(folder, STORE_FOLDER)):
        hint = f"The .context/ here holds no memory of amem's. {hint}"
    raise AmemError(f"No .context/ found in {folder} or above.", hint)


def personal_store_at(folder: str) -> Store:
    """Returns the personal store as seen from the project that has this folder. The store may not exist yet."""
    checkout = find_checkout(folder)
    shared = find_store(folder)
    return personal_store(shared.project if shared else checkout.root if checkout else folder)


def store_for_project(folder: str) -> Store:
    """Returns the store that belongs to exactly this folder, whether or not it exists yet.

    A new one goes in the main worktree, so that removing a linked worktree removes no memory.
    """
    found = find_store(folder)
    if found and found.project == folder:
        return found
    checkout = find_checkout(folder)
    parent = os.path.join(checkout.main_root, os.path.relpath(folder, checkout.root)) if checkout else folder
    return Store(os.path.join(os.path.normpath(parent), STORE_FOLDER), folder)
