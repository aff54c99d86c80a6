"""Validates paths inside a store. The same rules apply wherever a path comes from."""

import posixpath

from agent_mem.errors import AmemError

STORE_FOLDER = ".context"
# `git~1` and `local~1` are the short names that Windows also accepts for `.git` and `.local`.
_RESERVED = (".git", ".local", "git~1", "local~1")


def store_path(given: str) -> str:
    """Returns `given` as a normalised path relative to the store, or raises an error if it is not allowed."""
    given = str(given)  # Callers of the Python API pass path objects too.
    path = posixpath.normpath(given.replace("\\", "/")).removeprefix(STORE_FOLDER + "/")
    parts = path.split("/")
    if path in (".", STORE_FOLDER) or not given.strip():
        cause = "it names no file"
    elif path.startswith("/") or path[1:2] == ":" or parts[0] == "..":
        cause = "it leaves the store"
    elif any(is_reserved(part) for part in parts):
        cause = ".git and .local are amem's own"
    elif not path.isprintable():
        cause = "it has control characters"
    elif len(parts) > 32 or len(path) > 900 or any(len(part.encode()) > 240 for part in parts):
        cause = "it is too long"
    else:
        return path
    raise AmemError(f"Invalid path {given[:200]!r}: {cause}.", "Give a path inside .context/, such as memory/notes.md.")


def is_store_path(path: str) -> bool:
    """Whether the path is valid and already normalised, as one that is read from data must be."""
    try:
        return store_path(path) == path
    except AmemError:
        return False


def is_reserved(name: str) -> bool:
    """Whether some file system would treat this name as `.git` or `.local`."""
    return name.partition(":")[0].rstrip(". ").lower() in _RESERVED


def is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path


def with_parents(path: str) -> list[str]:
    """Returns each folder above a relative path, and then the path itself."""
    return [path[:end] for end, char in enumerate(path + "/") if char == "/"]
