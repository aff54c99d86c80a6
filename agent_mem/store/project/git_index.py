"""Which paths the project's git tracks. A search of the index's bytes usually avoids importing dulwich."""

import os

from agent_mem.store import disk
from agent_mem.store.checkout import find_checkout


def git_tracks(path: str) -> bool:
    """Whether the repository around `path` tracks it, or anything under it. A link at `path` is not followed."""
    checkout = find_checkout(os.path.dirname(path))
    if not checkout:
        return False
    # Case is ignored, because on macOS and Windows names that differ in case are the same file.
    name = os.fsencode(os.path.relpath(path, checkout.root).replace(os.sep, "/")).lower()
    files = (file for file in os.listdir(checkout.git_dir) if file == "index" or file.startswith("sharedindex."))
    return any(_index_has(os.path.join(checkout.git_dir, file), name) for file in files)


def _index_has(file: str, name: bytes) -> bool:
    """Whether the index file lists the lower-case path `name`, or a path under it."""
    data = (disk.read_bytes(file) or b"").lower()
    # Version 4 omits the prefix that a path shares with the one before it, so its bytes cannot be searched.
    is_version_4 = data[4:8] == b"\0\0\0\4"
    if not is_version_4 and name + b"\0" not in data and name + b"/" not in data:
        return False
    from dulwich.index import Index

    try:
        paths = [path.lower() for path in Index(file)]
    # dulwich refuses some index formats, each with an exception of its own.
    # Callers trust only what is not tracked, so True is the safe answer.
    except Exception:
        return True
    return any(path == name or path.startswith(name + b"/") for path in paths)
