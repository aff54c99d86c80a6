"""Reading the project's files safely. The paths come from entries, so anyone may have written them."""

import os
import stat
import sys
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
    prefix = os.path.join(folder, "")
    if not _is_same_folder(prefix, os.path.join(absolute, "")[: len(prefix)]):
        return ""
    return absolute[len(prefix) :].replace(os.sep, "/") or "."


def _is_same_folder(one: str, other: str) -> bool:
    if os.path.normcase(one) == os.path.normcase(other):
        return True
    # On macOS, only the file system knows whether case matters.
    with suppress(OSError, ValueError):
        return one.lower() == other.lower() and os.path.samefile(one, other)
    return False


def path_on_disk(folder: str, absolute: str) -> str:
    """Returns what `relative_to` does, with each name that exists spelled as its folder lists it.

    Where case is ignored, a file answers to many spellings. Only the listed one works for every teammate.
    """
    path = relative_to(folder, absolute)
    if path in ("", "."):
        return path
    names = []
    for name in path.split("/"):
        names.append(_listed_name(folder, name))
        folder = os.path.join(folder, name)
    return "/".join(names)


def _listed_name(folder: str, name: str) -> str:
    # Where case matters, the second spelling is nearly never there, so no folder has to be listed.
    spellings = (name, name.upper() if name.islower() else name.lower())
    if (name.isascii() and name.lower() == name.upper()) or not all(
        os.path.lexists(os.path.join(folder, spelling)) for spelling in spellings
    ):
        return name
    from unicodedata import normalize

    with suppress(OSError):
        if name not in (listed := os.listdir(folder)):
            wanted = normalize("NFC", name).lower()
            name = next((other for other in listed if normalize("NFC", other).lower() == wanted), name)
    # macOS may list a letter and its accent apart, but git records them as one character.
    return normalize("NFC", name) if sys.platform == "darwin" else name


def native_path(given: str) -> str:
    """Returns the path with a Windows drive written as `C:/`, where Git Bash has `/c/` and a file URL has `/c:/`."""
    drive, slash, rest = given[1:].partition("/")
    letter = drive.removesuffix(":")
    if os.name == "nt" and given.startswith("/") and slash and len(letter) == 1 and letter.isalpha():
        return f"{letter}:/{rest}"
    return given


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
