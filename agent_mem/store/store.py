"""One `.context/` folder: its files, and the local state beside them."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import chain
from stat import S_ISDIR, S_ISREG
from typing import Any
from zlib import crc32

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import decode_markdown, lenient_text
from agent_mem.model.ids import purged_ids_in
from agent_mem.model.locations import PURGED
from agent_mem.model.paths import is_reserved, store_path
from agent_mem.store import disk, local_files
from agent_mem.store.checkout import Checkout, find_checkout

_LITTER = (".DS_Store", ".swp", ".swo", "~", disk.STAGED)
# This starts `info/exclude` in the history of a store that shares its folder. One `!/NAME` line follows for each of
# amem's names.
OWN_NAMES_HEADER = "# Another tool keeps files in this folder too. Only these names are amem's.\n/*\n"
# Nothing exists under this path, and nothing can be made there.
_NOWHERE = os.path.join(os.devnull, "ignored")


class Store:
    # Whether this is the user's own store, which lies outside any project.
    is_personal = False

    def __init__(self, root: str, project: str) -> None:
        self.root = root
        # The root of the code that the memory is about. In a linked worktree, this is not the store's parent.
        self.project = project
        # Warnings that must reach the user even if they arise in a hook.
        self.notices: list[str] = []

    @property
    def name(self) -> str:
        return os.path.basename(os.path.dirname(self.root))

    @cached_property
    def checkout(self) -> Checkout | None:
        return find_checkout(self.project, self.cached)

    def absolute(self, path: str) -> str:
        return os.path.join(self.root, *path.split("/"))

    def checked(self, given: str) -> str:
        """Returns `given` as the disk spells it, or raises if it leaves the store or passes through a link."""
        from agent_mem.store import file_system

        path = store_path(given)
        if file_system.is_refused(path):
            raise AmemError(
                f"Invalid path {given!r}: Windows does not allow that name.",
                'Choose one without < > : " | ? * or a final dot, and no device name such as CON or NUL.',
            )
        if file_system.folds_case(self.root):
            path = file_system.spelled_as_on_disk(self.root, path)
        parts = path.split("/")
        for depth in range(1, len(parts) + 1):
            step = "/".join(parts[:depth])
            if os.path.islink(self.absolute(step)):
                raise AmemError(
                    f"Invalid path {given!r}: {step} is a symbolic link.",
                    "Replace the link with a real file.",
                )
        return path

    def writable(self, given: str) -> str:
        """Returns `given` as `checked` does, and also raises if no file can be written there."""
        path = self.checked(given)
        parts = path.split("/")
        parents = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
        if os.path.isdir(self.absolute(path)):
            raise AmemError(f"Invalid path {given!r}: it is a folder.", "Name a file inside it.")
        if blocker := next((step for step in parents if os.path.isfile(self.absolute(step))), ""):
            raise AmemError(f"Invalid path {given!r}: {blocker} is a file.", "Choose another folder name.")
        self._claim_name(parts[0])
        return path

    def own_names(self) -> set[str] | None:
        """Returns amem's top-level names in a folder that it shares with another tool, or None if it shares none."""
        rules = disk.os_text(disk.read_bytes(self._exclude_file()) or b"")
        return set(rules.replace("!/", "").splitlines()[2:]) if rules.startswith(OWN_NAMES_HEADER) else None

    def _exclude_file(self) -> str:
        path = f"{'.git' if os.path.isdir(self.absolute('.git')) else '.local/history'}/info/exclude"
        return self.absolute(path) if self._stays_inside(path) else _NOWHERE

    def _claim_name(self, name: str) -> None:
        own = self.own_names()
        if own is None or name in own:
            return
        if os.path.lexists(self.absolute(name)):
            raise AmemError(f".context/{name} belongs to another tool.", "Use a path under memory/, or move that away.")
        disk.append(self._exclude_file(), disk.os_bytes(f"!/{name}\n"))

    def exists(self, path: str) -> bool:
        """Whether a regular file is there, reached through no link."""
        return self._stays_inside(path) and os.path.isfile(self.absolute(path))

    def _stays_inside(self, path: str) -> bool:
        """Whether each existing step of `path` is a real folder or regular file in the store."""
        step = self.root
        for part in path.replace(os.sep, "/").split("/"):
            if part == ".." or (os.name == "nt" and ":" in part):
                return False
            step += os.sep + part
            try:
                mode = os.lstat(step).st_mode
            except (OSError, ValueError):
                continue
            if not (S_ISDIR(mode) or S_ISREG(mode)):
                return False
        return True

    def read(self, path: str) -> bytes | None:
        """Returns the content of a file in the store, or None if there is no such regular file."""
        if not self.exists(path):
            return None
        limits.check_size(f".context/{path}", os.path.getsize(self.absolute(path)), limits.FILE_BYTES)
        return disk.read_bytes(self.absolute(path))

    def text(self, path: str) -> str:
        """Returns the file as text, which is empty for a missing file. It raises if the file is not UTF-8."""
        return decode_markdown(self.read(path) or b"", f".context/{path}")

    def lenient_text(self, path: str) -> str:
        """Returns the file as text, with any bytes that are not UTF-8 replaced."""
        return lenient_text(self.read(path))

    def purged_ids(self) -> set[str]:
        return purged_ids_in(self.read(PURGED))

    def scan(self, top: str = "") -> dict[str, os.stat_result]:
        """Returns every regular file, or those under the folder `top`. Links are not followed."""
        return {path: stat for path, stat in self._walk(top).items() if not path.endswith(_LITTER)}

    def links(self, top: str) -> list[str]:
        """Returns the symbolic links at or under the folder `top`, which `scan` leaves out."""
        if os.path.islink(self.absolute(top)):
            return [top]
        paths = (os.path.join(parent, name) for parent, *names in os.walk(self.absolute(top)) for name in chain(*names))
        return sorted(os.path.relpath(path, self.root).replace(os.sep, "/") for path in paths if os.path.islink(path))

    def litter(self) -> list[str]:
        """Returns the swap, backup and temporary files in the store, which `scan` leaves out."""
        return [path for path in self._walk("") if path.endswith(_LITTER)]

    def _walk(self, top: str) -> dict[str, os.stat_result]:
        found, own = {}, self.own_names()
        folders = [top] if self._stays_inside(top) else []
        while folders:
            folder = folders.pop()
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.absolute(folder)) as items:
                for item in items:
                    if is_reserved(item.name) or not item.name.isprintable():
                        continue
                    if own is not None and (folder + item.name).partition("/")[0] not in own:
                        continue
                    if item.is_dir(follow_symlinks=False):
                        folders.append(f"{folder}{item.name}/")
                    elif item.is_file(follow_symlinks=False):
                        with suppress(FileNotFoundError):
                            found[folder + item.name] = os.stat(item.path)
        return dict(sorted(found.items()))

    def local(self, name: str) -> str:
        """Returns the path of a file in `.local/`. If a link is in the way, it returns a path where nothing exists."""
        return os.sep.join((self.root, ".local", name)) if self._stays_inside(f".local/{name}") else _NOWHERE

    def prepare_local(self) -> None:
        """Makes `.local/` ready for writing. It ignores itself, so that no other file has to change for it."""
        folder = os.path.join(self.root, ".local")
        if removed := _remove_links(folder):
            self.notices.append(
                f"Ignored and removed what was not a plain file in .context/.local: {local_files.described(removed)}."
            )
        marker = self.local(local_files.IGNORE_RULE)
        if not os.path.exists(marker) or not os.path.getsize(marker):
            with suppress(FileExistsError):
                os.mkdir(folder)
            disk.write_new(marker, b"*\n", durable=False)
        if not self.seal:
            with suppress(FileExistsError):
                open(self.local(local_files.SEAL), "x").close()

    @property
    def seal(self) -> int:
        """A number that marks local files as written in this very folder; 0 before the first write.

        It comes from an inode and a change time, which a move keeps and which no clone, copy or archive can set.
        """
        try:
            stat = os.stat(self.local(local_files.SEAL))
        except OSError:
            return 0
        return crc32(f"{stat.st_ino}:{stat.st_ctime_ns}".encode()) >> 1 or 1

    def load_local(self, name: str) -> dict[str, Any]:
        """Returns data that anyone may have written, or nothing if the file is missing or damaged."""
        with suppress(ValueError, OSError, RecursionError):
            value = json.loads(disk.read_bytes(self.local(name)) or b"")
            if isinstance(value, dict):
                return value
        return {}

    def save_local(self, name: str, value: dict[str, Any], *, durable: bool = True) -> None:
        self.prepare_local()
        disk.replace_file(self.local(name), json.dumps(value).encode(), durable=durable)

    def load_sealed(self, name: str) -> dict[str, Any]:
        """Returns what `save_sealed` or `save_cache` wrote in this copy of the store, and otherwise nothing."""
        value = self.load_local(name)
        return value if value and value.pop("seal", None) == self.seal != 0 else {}

    def save_sealed(self, name: str, value: dict[str, Any], *, durable: bool = True) -> None:
        """Saves a local file with the seal, so that `load_sealed` accepts it only in this copy of the store."""
        self.prepare_local()
        disk.replace_file(self.local(name), json.dumps(value | {"seal": self.seal}).encode(), durable=durable)

    def save_cache(self, name: str, value: dict[str, Any]) -> None:
        """Saves a sealed file that can be rebuilt. A failure is ignored, since it only makes the next call slower."""
        with suppress(OSError):
            self.save_sealed(name, value, durable=False)

    def cached(self, name: str, key: str, compute: Callable[[], Any]) -> Any:
        """Returns the cached value for `key`, or else computes and caches it."""
        saved = self.load_sealed(name)
        if saved.get("key") != key or "value" not in saved:
            saved = {"key": key, "value": compute()}
            self.save_cache(name, saved)
        return saved["value"]

    def is_adopted(self) -> bool:
        """Whether `adoption.adopt` has run in this copy of the store."""
        return bool(self.load_sealed(local_files.ORIGIN))


def _remove_links(folder: str) -> list[str]:
    """Removes links, pipes and devices at or under `folder`, and returns their names. A history is left out."""
    if os.path.islink(folder) or (os.path.exists(folder) and not os.path.isdir(folder)):
        with suppress(FileNotFoundError, IsADirectoryError):
            os.remove(folder)
        return [os.path.basename(folder)]
    removed = []
    with suppress(FileNotFoundError), os.scandir(folder) as items:
        for item in items:
            is_history = local_files.HISTORY in item.name and item.is_dir(follow_symlinks=False)
            if not is_history and not item.is_file(follow_symlinks=False):
                removed += _remove_links(item.path)
    return removed
