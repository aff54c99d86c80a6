"""Making a store in a `.context/` that another tool already uses, without taking that tool's files."""

import os

from agent_mem.errors import AmemError
from agent_mem.model.locations import CONFIG, OVERLAPS, PURGED, ROADMAP
from agent_mem.store import disk
from agent_mem.store.git_dirs import git_dir
from agent_mem.store.history.repository import create_history
from agent_mem.store.project.repository import in_project_index
from agent_mem.store.recognition import is_store
from agent_mem.store.store import OWN_NAMES_HEADER, Store

_NEEDED = (CONFIG, ROADMAP, PURGED, OVERLAPS, "system", "memory", "branches", "reflections", "archive")


def claim_folder(store: Store) -> None:
    """Makes the store's folder. If it holds another tool's files, only amem's own names will belong to the store."""
    os.makedirs(store.root, exist_ok=True)
    names = set(os.listdir(store.root)) - {".local", ".DS_Store"}
    if is_store(store.root) or store.own_names() is not None or not names - {".git"}:
        return
    if taken := [name for name in sorted(names) if name.lower() in (*_NEEDED, ".git") and not _is_empty(store, name)]:
        raise AmemError(
            f".context/ belongs to another tool, and amem needs the name {taken[0]} in it.",
            "Move that away, or run amem in another folder of the project.",
        )
    if not (others := names - {*_NEEDED, ".git"}):
        return
    history = git_dir(store) or create_history(store, tracked=in_project_index(store))
    rules = OWN_NAMES_HEADER + "".join(f"!/{name}\n" for name in _NEEDED)
    disk.replace_file(os.path.join(history, "info", "exclude"), rules.encode())
    store.notices.append(
        f".context/ also holds another tool's files, such as {min(others)[:40]!r}. "
        "amem does not search, commit or share them."
    )


def _is_empty(store: Store, name: str) -> bool:
    return os.path.isdir(store.absolute(name)) and not os.listdir(store.absolute(name))
