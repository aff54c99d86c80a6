"""Reading the project's files safely. The paths come from entries, so anyone may have written them."""

import os
import stat
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from agent_mem.model.paths import STORE_FOLDER

# A larger file is not read or listed.
SOURCE_BYTES = 4 * 2**20
_MAX_ITEMS = 30_000
_MAX_ITEMS_PER_FOLDER = 3_000
_PRIVATE = (STORE_FOLDER, ".git")
# These folders hold dependencies, caches or build output, not the project's own code.
_SKIPPED_FOLDERS = frozenset(
    (
        *(".hg", ".svn", ".venv", "venv", ".tox", ".nox", "site-packages", "__pycache__", ".mypy_cache"),
        *(".pytest_cache", ".ruff_cache", ".cache", "node_modules", "bower_components", ".next", ".yarn"),
        *("vendor", "third_party", "Pods", ".gradle", "target", "dist", *_PRIVATE),
    )
)


class ListedFile(NamedTuple):
    path: str
    size: int
    # The time at which the file, or a folder above it, was last written or renamed, in milliseconds.
    touched: int


def is_private(path: str) -> bool:
    """Whether `path` is in a store or a `.git` folder, in any spelling that Windows or macOS accepts."""
    return any(part.rstrip(". ").lower() in _PRIVATE for part in path.split("/"))


def relative_to(folder: str, absolute: str) -> str:
    """Returns the path from `folder` to `absolute` with forward slashes, or an empty string if it is not inside."""
    if os.path.normcase(absolute) == os.path.normcase(folder):
        return "."
    prefix = os.path.join(folder, "")
    is_inside = os.path.normcase(absolute).startswith(os.path.normcase(prefix))
    return absolute[len(prefix) :].replace(os.sep, "/") if is_inside else ""


class ProjectFiles:
    """The files under the project's folder, without those of git and amem."""

    def __init__(self, project: str) -> None:
        self.root = os.path.realpath(project)

    def resolved(self, path: str) -> str:
        """Returns the real path, or an empty string if that is outside the project or among git's or amem's files."""
        # The spelling is checked first, because on Windows resolving a network share's name contacts its host.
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
        """Returns the content, or None unless `path` is a readable regular file of at most `SOURCE_BYTES`."""
        real = self.resolved(path)
        with suppress(OSError):
            info = os.stat(real)
            if stat.S_ISREG(info.st_mode) and info.st_size <= SOURCE_BYTES:
                with open(real, "rb") as file:
                    return file.read(info.st_size)
        return None

    def listing(self) -> list[ListedFile]:
        """Returns the project's own files, shallowest first, up to a limit. It skips links and nested checkouts."""
        found = []
        folders, remaining = deque([("", 0)]), _MAX_ITEMS
        while folders and remaining > 0:
            folder, folder_touched = folders.popleft()
            items: list[os.DirEntry[str]] = []
            with suppress(OSError), os.scandir(os.path.join(self.root, folder)) as scan:
                items += islice(scan, _MAX_ITEMS_PER_FOLDER)
            remaining -= len(items)
            if folder and any(item.name in (".git", "pyvenv.cfg") for item in items):
                continue
            for item in items:
                if item.name in _SKIPPED_FOLDERS or not item.name.isprintable():
                    continue
                try:
                    info = item.stat(follow_symlinks=False)
                except OSError:
                    continue
                touched = max(folder_touched, info.st_mtime_ns // 10**6, info.st_ctime_ns // 10**6)
                if stat.S_ISDIR(info.st_mode):
                    folders.append((f"{folder}{item.name}/", touched))
                elif stat.S_ISREG(info.st_mode) and info.st_size <= SOURCE_BYTES:
                    found.append(ListedFile(folder + item.name, info.st_size, touched))
        return found

    def ignore_rules(self) -> Callable[[str], bool | None]:
        """Returns a function that says whether the project's `.gitignore` files match a path."""
        from dulwich.ignore import IgnoreFilterManager

        return IgnoreFilterManager(self.root, [], ignorecase=False).is_ignored
