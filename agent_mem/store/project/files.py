"""Reading the project's code by paths that anyone may have written."""

import os
import stat
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from agent_mem.model.paths import STORE_FOLDER

SOURCE_BYTES = 4 * 2**20
_ITEMS_LISTED = 30_000
_ITEMS_IN_A_FOLDER = 3_000
_PRIVATE = (STORE_FOLDER, ".git")
_NOT_THE_PROJECTS_OWN = frozenset(
    (
        *(".hg", ".svn", ".venv", "venv", ".tox", ".nox", "site-packages", "__pycache__", ".mypy_cache"),
        *(".pytest_cache", ".ruff_cache", ".cache", "node_modules", "bower_components", ".next", ".yarn"),
        *("vendor", "third_party", "Pods", ".gradle", "target", "dist", *_PRIVATE),
    )
)


class ListedFile(NamedTuple):
    path: str
    size: int
    # When it, or a folder above it, was last written or renamed, in milliseconds.
    touched: int


def is_private(path: str) -> bool:
    return any(part.rstrip(". ").lower() in _PRIVATE for part in path.split("/"))


def relative_to(folder: str, absolute: str) -> str:
    """With `/`; empty if it is not inside."""
    if os.path.normcase(absolute) == os.path.normcase(folder):
        return "."
    prefix = os.path.join(folder, "")
    is_inside = os.path.normcase(absolute).startswith(os.path.normcase(prefix))
    return absolute[len(prefix) :].replace(os.sep, "/") if is_inside else ""


class ProjectFiles:
    def __init__(self, project: str) -> None:
        self.root = os.path.realpath(project)

    def resolved(self, path: str) -> str:
        """Where `path` leads; empty if that is outside the project, or in git's or amem's own files."""
        # Judged by its spelling first: on Windows, resolving a share's name would call its host.
        joined = os.path.normpath(os.path.join(self.root, path))
        if not path.isprintable() or not relative_to(self.root, joined):
            return ""
        real = os.path.realpath(joined)
        inside = relative_to(self.root, real)
        return real if inside and not is_private(inside) else ""

    def is_file(self, path: str) -> bool:
        return os.path.isfile(self.resolved(path))

    def exists(self, path: str) -> bool:
        real = self.resolved(path)
        return os.path.isfile(real) or os.path.isdir(real)

    def read(self, path: str) -> bytes | None:
        """None for anything but a regular file that may be read and is not too large."""
        real = self.resolved(path)
        with suppress(OSError):
            about = os.stat(real)
            if stat.S_ISREG(about.st_mode) and about.st_size <= SOURCE_BYTES:
                with open(real, "rb") as file:
                    return file.read(about.st_size)
        return None

    def listing(self) -> list[ListedFile]:
        """Its own files, the shallowest first, up to a bound. Links and nested checkouts are left out."""
        found = []
        folders, room = deque([("", 0)]), _ITEMS_LISTED
        while folders and room > 0:
            folder, folder_touched = folders.popleft()
            items: list[os.DirEntry[str]] = []
            with suppress(OSError), os.scandir(os.path.join(self.root, folder)) as scan:
                items += islice(scan, _ITEMS_IN_A_FOLDER)
            room -= len(items)
            if folder and any(item.name in (".git", "pyvenv.cfg") for item in items):
                continue
            for item in items:
                if item.name in _NOT_THE_PROJECTS_OWN or not item.name.isprintable():
                    continue
                try:
                    about = item.stat(follow_symlinks=False)
                except OSError:
                    continue
                touched = max(folder_touched, about.st_mtime_ns // 10**6, about.st_ctime_ns // 10**6)
                if stat.S_ISDIR(about.st_mode):
                    folders.append((f"{folder}{item.name}/", touched))
                elif stat.S_ISREG(about.st_mode) and about.st_size <= SOURCE_BYTES:
                    found.append(ListedFile(folder + item.name, about.st_size, touched))
        return found

    def ignore_rules(self) -> Callable[[str], bool | None]:
        """Tells whether the project's `.gitignore` files hide a path."""
        from dulwich.ignore import IgnoreFilterManager

        return IgnoreFilterManager(self.root, [], ignorecase=False).is_ignored
