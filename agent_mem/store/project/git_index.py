"""Which paths the project's git tracks, read from its index without loading dulwich where that is possible."""

import os

from agent_mem.store import disk
from agent_mem.store.checkout import find_checkout


def git_tracks(path: str) -> bool:
    """Whether the repository around `path` tracks it, or anything under it. A link at `path` is not followed."""
    checkout = find_checkout(os.path.dirname(path))
    if not checkout:
        return False
    # On macOS and Windows, a name in other letters is checked out to the same place.
    name = os.fsencode(os.path.relpath(path, checkout.root).replace(os.sep, "/")).lower()
    files = (file for file in os.listdir(checkout.git_dir) if file == "index" or file.startswith("sharedindex."))
    return any(_index_has(os.path.join(checkout.git_dir, file), name) for file in files)


def _index_has(file: str, name: bytes) -> bool:
    data = (disk.read_bytes(file) or b"").lower()
    # Version 4 leaves out what a path shares with the one before it, so it cannot be searched as bytes.
    if data[4:8] != b"\0\0\0\4" and name + b"\0" not in data and name + b"/" not in data:
        return False
    from dulwich.index import Index

    try:
        paths = [path.lower() for path in Index(file)]
    # dulwich refuses some index formats, each with an exception of its own. Trust needs a clear "no".
    except Exception:
        return True
    return any(path == name or path.startswith(name + b"/") for path in paths)
