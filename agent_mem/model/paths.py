"""Which paths may be read or written in a store, whoever names them."""

import posixpath

from agent_mem.errors import AmemError

STORE_FOLDER = ".context"
# `git~1` and `local~1` are what Windows also calls them.
_RESERVED = (".git", ".local", "git~1", "local~1")


def store_path(given: str) -> str:
    """`given` as a normalised path relative to the store."""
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
    """For a path that arrives as data, and so must be valid just as it is written."""
    try:
        return store_path(path) == path
    except AmemError:
        return False


def is_reserved(name: str) -> bool:
    return name.partition(":")[0].rstrip(". ").lower() in _RESERVED


def is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path
