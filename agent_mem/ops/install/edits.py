"""Changes to files outside the store: all planned first, so that a refusal changes nothing."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import decode, plain
from agent_mem.model.paths import is_reserved
from agent_mem.ops.install.ledger import Ledger
from agent_mem.store import disk, recovery
from agent_mem.store.local_files import INSTALLED, REPLACED
from agent_mem.store.recognition import is_store
from agent_mem.workspace.workspace import Workspace

_COPIES = REPLACED + "/"

# From a file's text to that text without our part. None stands for no file.
Strip = Callable[[str], str | None]


class Part(NamedTuple):
    """Something of ours in a file, or a whole file."""

    kind: str
    path: str
    strip: Strip


class FileChange(NamedTuple):
    path: str
    # created, updated or removed
    action: str
    diff: str | None = None


class Edits:
    """Files under one folder as they will be. Paths that lead to one file share its text."""

    def __init__(self, workspace: Workspace, *, in_home: bool = False) -> None:
        self.workspace, self.in_home = workspace, in_home
        store = workspace.store
        self.root = os.path.realpath(os.path.expanduser("~") if in_home else store.project)
        if in_home:
            self.ledger = Ledger(os.path.join(self.root, ".amem-installed.json"))
        else:
            self.ledger = Ledger(store.local(INSTALLED), os.path.relpath(self.root, os.path.dirname(store.root)), store)
        self._old: dict[str, str | None] = {}
        self._new: dict[str, str | None] = {}
        self._real: dict[str, str] = {}
        self._replaced: set[str] = set()

    def real(self, path: str) -> str:
        if path not in self._real:
            self._real[path] = os.path.relpath(os.path.realpath(self._absolute(path)), self.root).replace(os.sep, "/")
        return self._real[path]

    def shown(self, path: str) -> str:
        return "~/" * self.in_home + path

    def exists(self, path: str) -> bool:
        real = self.real(path)
        return self._new[real] is not None if real in self._new else os.path.exists(self._absolute(path))

    def leads_outside(self, path: str) -> bool:
        """A cloned project could name any of the user's files with a link, or one of git's hooks."""
        real = self.real(path)
        return not self.in_home and (real.startswith("../") or any(map(is_reserved, real.split("/"))))

    def may_write(self, path: str) -> bool:
        if outside := self.leads_outside(path):
            self.workspace.warn(f"{path} leads out of the project by a symbolic link, so it is left alone.")
        return not outside

    def read(self, path: str) -> str | None:
        real = self.real(path)
        if real not in self._new:
            file, text = self._absolute(real), None
            if os.path.isfile(file):
                limits.check_size(self.shown(path), os.path.getsize(file), limits.FILE_BYTES)
                text = decode(disk.read_bytes(file) or b"", self.shown(path))
            elif os.path.lexists(file) or not os.path.isdir(self._nearest_folder(file)):
                raise AmemError(
                    f"{self.shown(path)} cannot be a file: something else is in its way.", "Move that away."
                )
            self._old[real] = self._new[real] = text
        return self._new[real]

    def key(self, part: Part) -> str:
        return f"{part.kind}:{self.real(part.path)}"

    def has(self, part: Part) -> bool:
        text = self.read(part.path) if self.exists(part.path) and not self.leads_outside(part.path) else None
        return text is not None and part.strip(text) != text

    def put(self, part: Part, text: str | None) -> None:
        """Give the file this text, which has the part in it."""
        before = self.read(part.path)
        if text != before and not self.has(part):
            stripped = None if text is None else part.strip(text)
            if (real := self.real(part.path)) in self._replaced:
                self.ledger.note_copy(self.key(part), before, stripped, _COPIES + real)
            else:
                self.ledger.note_original(self.key(part), before, stripped)
        self.write(part.path, text)

    def take(self, part: Part) -> None:
        if self.has(part):
            self.write(part.path, self.ledger.original(self.key(part), part.strip(self.read(part.path) or "")))
        for table in (self.ledger.added, self.ledger.written):
            table.pop(self.key(part), None)

    def write(self, path: str, text: str | None) -> None:
        self.read(path)
        self._new[self.real(path)] = text

    def keep_copy(self, path: str) -> None:
        """For a file that loses text which a person may have touched."""
        self._replaced.add(self.real(path))

    def finish(self, *, dry_run: bool) -> list[FileChange]:
        changed = [path for path, text in self._new.items() if text != self._old[path]]
        if not dry_run:
            self._apply(changed)
        return [self._change(path, with_diff=dry_run) for path in changed]

    def _change(self, path: str, *, with_diff: bool) -> FileChange:
        old, new, name = self._old[path], self._new[path], self.shown(path)
        change = FileChange(name, "created" if old is None else "removed" if new is None else "updated")
        if not with_diff:
            return change
        from difflib import unified_diff

        lines = unified_diff(plain(old or "").splitlines(), plain(new or "").splitlines(), name, name, lineterm="")
        return change._replace(diff="\n".join(lines))

    def _apply(self, changed: list[str]) -> None:
        store, done = self.workspace.store, []
        has_ledger = self.in_home or is_store(store.root)
        if has_ledger and not self.in_home:
            store.prepare_local()
        for path in sorted(self._replaced):
            disk.replace_file(store.local(_COPIES + path), (self._old[path] or "").encode())
            self.workspace.warn("Took over the npm tool's rule files. Copies are in .context/.local/replaced/.")
        try:
            # Removals last, so that no folder goes that another file is about to need.
            for path in sorted(changed, key=lambda path: self._new[path] is None):
                self._store(path, self._new[path])
                done.append(path)
            if has_ledger:
                self.ledger.save()
        except OSError:
            for path in reversed(done):
                self._store(path, self._old[path])
            raise

    def _store(self, path: str, text: str | None) -> None:
        file = self._absolute(path)
        if text is not None:
            if not os.listdir(folder := self._nearest_folder(file)) and folder != self.root:
                self.ledger.folders[self.real(folder)] = True
            recovery.replace_outside(self.workspace.store, file, text.encode())
            return
        os.remove(file)
        with suppress(OSError):
            while (file := os.path.dirname(file)) != self.root and not os.listdir(file):
                if self.ledger.folders.pop(self.real(file), False):
                    break
                os.rmdir(file)

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    def _nearest_folder(self, file: str) -> str:
        while not os.path.lexists(file := os.path.dirname(file)):
            pass
        return file
