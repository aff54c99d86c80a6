"""What the file system under a store does with names."""

import os
from collections.abc import Collection

from agent_mem.model.file_names import folded, is_refused_by_windows, local_paths
from agent_mem.model.paths import is_store_path

IS_WINDOWS = os.name == "nt"


def folds_case(folder: str) -> bool:
    """Whether the folder's file system takes names that differ only in case for one, as is usual outside Linux."""
    parent, name = os.path.split(folder)
    try:
        return name.swapcase() != name and os.path.samefile(folder, os.path.join(parent, name.swapcase()))
    except OSError:
        return False


def is_refused(path: str) -> bool:
    return IS_WINDOWS and is_refused_by_windows(path)


def spelled_as_on_disk(folder: str, path: str) -> str:
    """Returns the path with each name that exists as its folder lists it. Use this where `folds_case` is true."""
    names = []
    for name in path.split("/"):
        listed = os.listdir(folder) if os.path.isdir(folder) else []
        names.append(name if name in listed else next((one for one in listed if folded(one) == folded(name)), name))
        folder = os.path.join(folder, names[-1])
    return "/".join(names)


def paths_here(root: str, theirs: Collection[str], ours: Collection[str]) -> dict[str, str]:
    """Returns the path in the store at `root` for each of a teammate's files."""
    return local_paths(
        theirs,
        ours,
        # A backslash and a drive letter are refused on every system, since amem reads them as Windows does.
        lambda name: is_refused(name) or "\\" in name or (name in theirs and not is_store_path(name)),
        folds_case=folds_case(root) if os.path.isdir(root) else IS_WINDOWS,
    )
