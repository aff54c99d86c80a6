"""What is known of cited files that were renamed: for each ref, its file's new name, or when it was last looked for."""

from collections.abc import Container

from agent_mem.store.local_files import RENAMES
from agent_mem.store.store import Store


def rename_key(root: str, path: str, fingerprint: str) -> str:
    """Worktrees share a store, and so this cache."""
    return f"{root}\n{path}\n{fingerprint}"


def former_paths(store: Store, paths: Container[str]) -> list[str]:
    """Of those files that a check has found under one of these names."""
    known = store.load_sealed(RENAMES).items()
    return [key.split("\n")[-2] for key, found in known if isinstance(found, str) and found in paths and "\n" in key]
