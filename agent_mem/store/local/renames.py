"""The cache of renamed files. For each ref it has the file's new path, or the time of the last failed search."""

from collections.abc import Container

from agent_mem.store.local_files import RENAMES
from agent_mem.store.store import Store


def rename_key(root: str, path: str, fingerprint: str) -> str:
    """Returns the cache key. It includes the project's root, because worktrees share one store."""
    return f"{root}\n{path}\n{fingerprint}"


def former_paths(store: Store, paths: Container[str]) -> list[str]:
    """Returns the old paths of the files that are known to have been renamed to one of `paths`."""
    known = store.load_sealed(RENAMES).items()
    return [key.split("\n")[-2] for key, found in known if isinstance(found, str) and found in paths and "\n" in key]
