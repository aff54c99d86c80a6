"""One `.context/` folder: its files, and the local state beside them."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import decode_markdown
from agent_mem.model.paths import is_reserved, store_path
from agent_mem.model.places import PURGED
from agent_mem.store import disk
from agent_mem.store.checkout import Checkout, find_checkout

_LITTER = (".DS_Store", ".swp", ".swo", "~", disk.STAGED)


class Store:
    def __init__(self, root: str, project: str) -> None:
        self.root = root
        # The folder of the code that the memory is about: in a linked worktree, not the store's parent.
        self.project = project

    @property
    def name(self) -> str:
        return os.path.basename(os.path.dirname(self.root))

    @cached_property
    def checkout(self) -> Checkout | None:
        return find_checkout(self.project)

    def absolute(self, path: str) -> str:
        return os.path.join(self.root, *path.split("/"))

    def checked(self, given: str) -> str:
        """`given` as a path that stays inside the store."""
        path = store_path(given)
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
        """As `checked`, for a file that can be made or replaced."""
        path = self.checked(given)
        parts = path.split("/")
        parents = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
        if os.path.isdir(self.absolute(path)):
            raise AmemError(f"Invalid path {given!r}: it is a folder.", "Name a file inside it.")
        if blocker := next((step for step in parents if os.path.isfile(self.absolute(step))), ""):
            raise AmemError(f"Invalid path {given!r}: {blocker} is a file.", "Choose another folder name.")
        return path

    def exists(self, path: str) -> bool:
        return os.path.isfile(self.absolute(path))

    def read(self, path: str) -> bytes | None:
        if not self.exists(path) or os.path.islink(self.absolute(path)):
            return None
        limits.check_size(f".context/{path}", os.path.getsize(self.absolute(path)), limits.FILE_BYTES)
        return disk.read_bytes(self.absolute(path))

    def text(self, path: str) -> str:
        return decode_markdown(self.read(path) or b"", f".context/{path}")

    def purged_ids(self) -> set[str]:
        return set(self.text(PURGED).split())

    def scan(self, top: str = "") -> dict[str, os.stat_result]:
        """Every regular file, or those under the folder `top`. Links are not followed."""
        return {path: stat for path, stat in self._walk(top).items() if not path.endswith(_LITTER)}

    def litter(self) -> list[str]:
        return [path for path in self._walk("") if path.endswith(_LITTER)]

    def _walk(self, top: str) -> dict[str, os.stat_result]:
        found = {}
        folders = [top]
        while folders:
            folder = folders.pop()
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.absolute(folder)) as items:
                for item in items:
                    if is_reserved(item.name) or not item.name.isprintable():
                        continue
                    if item.is_dir(follow_symlinks=False):
                        folders.append(f"{folder}{item.name}/")
                    elif item.is_file(follow_symlinks=False):
                        with suppress(FileNotFoundError):
                            found[folder + item.name] = os.stat(item.path)
        return dict(sorted(found.items()))

    def local(self, name: str) -> str:
        return os.path.join(self.root, ".local", name)

    def prepare_local(self) -> None:
        """`.local/` ignores itself, so that no other file has to change for it."""
        marker = self.local(".gitignore")
        if not os.path.exists(marker) or not os.path.getsize(marker):
            with suppress(FileExistsError):
                os.mkdir(self.local(""))
            disk.write_new(marker, b"*\n", durable=False)

    def load_local(self, name: str) -> dict[str, Any]:
        """Empty when the file is missing or damaged."""
        with suppress(ValueError, OSError):
            value = json.loads(disk.read_bytes(self.local(name)) or b"")
            if isinstance(value, dict):
                return value
        return {}

    def save_local(self, name: str, value: dict[str, Any], *, durable: bool = True) -> None:
        self.prepare_local()
        disk.replace_file(self.local(name), json.dumps(value).encode(), durable=durable)

    def save_cache(self, name: str, value: dict[str, Any]) -> None:
        """A store that cannot be written is only slower without it."""
        with suppress(OSError):
            self.save_local(name, value, durable=False)

    def cached(self, name: str, key: str, compute: Callable[[], Any]) -> Any:
        """What `compute` gave when `key` was last the same."""
        saved = self.load_local(name)
        if saved.get("key") != key or "value" not in saved:
            saved = {"key": key, "value": compute()}
            self.save_cache(name, saved)
        return saved["value"]
