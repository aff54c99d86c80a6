"""Plans and applies changes to files outside the store.

All changes are planned before any is written, so an error during planning leaves every file as it was.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import decode, plain
from agent_mem.model.paths import is_reserved
from agent_mem.ops.install.ledger import Ledger
from agent_mem.ops.install.local_mode import HOME_LEDGER
from agent_mem.store import disk, recovery
from agent_mem.store.local_files import INSTALLED, REPLACED
from agent_mem.store.project.exclude import ExcludedFiles
from agent_mem.store.recognition import is_store
from agent_mem.workspace.workspace import Workspace

_BACKUP_FOLDER = REPLACED + "/"

# This function returns a file's text without amem's part, or None if the file should then be deleted.
Strip = Callable[[str], str | None]


class Part(NamedTuple):
    """Something that amem installs: a whole file, or a piece of one such as its hooks or its rule block."""

    # The kind is "file", "block", "hooks", "mcp", "http-mcp" or "npm".
    kind: str
    path: str
    strip: Strip


class FileChange(NamedTuple):
    path: str
    # The action is "created", "updated" or "removed".
    action: str
    diff: str | None = None


class Edits:
    """The planned changes to files in the project or the home folder. Nothing is written until `finish`.

    Paths are relative to `root`. Paths that resolve to the same file share one planned text.
    """

    def __init__(self, workspace: Workspace, *, in_home: bool = False, is_local: bool | None = None) -> None:
        """`is_local` says whether to leave no trace in the project's git. By default the ledger decides."""
        self.workspace, self.in_home = workspace, in_home
        store = workspace.store
        self.root = os.path.realpath(os.path.expanduser("~") if in_home else store.project)
        if in_home:
            self.ledger = Ledger(os.path.join(self.root, HOME_LEDGER))
        else:
            self.ledger = Ledger(store.local(INSTALLED), os.path.relpath(self.root, os.path.dirname(store.root)), store)
        # These hold each file's text on disk and as planned, by its resolved path. None means that there is no file.
        self._old: dict[str, str | None] = {}
        self._new: dict[str, str | None] = {}
        self._resolved: dict[str, str] = {}
        self._backed_up: set[str] = set()
        # The blocks of these rule files keep memory that the store has never seen.
        self.with_unseen: list[str] = []
        self.is_local = bool(self.ledger.local_installs) if is_local is None else is_local
        # This leaves tracked files alone outside local mode too.
        self.spares_tracked = False
        self._is_the_teams: dict[str, bool] = {}
        # These files are planned to be in `.git/info/exclude`.
        self.excluded = set(self._excluded_before)

    @cached_property
    def _exclude_file(self) -> ExcludedFiles | None:
        store = self.workspace.store
        return ExcludedFiles(store, store.checkout) if not self.in_home and store.checkout else None

    @cached_property
    def _excluded_before(self) -> set[str]:
        return self._exclude_file.paths() if self._exclude_file else set()

    def resolve(self, path: str) -> str:
        """Returns the path with symbolic links resolved, relative to `root`."""
        if path not in self._resolved:
            self._resolved[path] = os.path.relpath(os.path.realpath(self._absolute(path)), self.root).replace(
                os.sep, "/"
            )
        return self._resolved[path]

    def shown(self, path: str) -> str:
        """Returns the path as messages show it."""
        return f"~/{path}" if self.in_home else path

    def exists(self, path: str) -> bool:
        """Whether the path will exist once the changes planned so far are applied."""
        real = self.resolve(path)
        return self._new[real] is not None if real in self._new else os.path.exists(self._absolute(path))

    def leads_outside(self, path: str) -> bool:
        """Whether a path in the project resolves to somewhere outside it, or into a `.git` or `.local` folder.

        A cloned project could contain a link to any of the user's files, or to one of git's hooks.
        """
        real = self.resolve(path)
        return not self.in_home and (real.startswith("../") or any(map(is_reserved, real.split("/"))))

    def is_the_teams(self, path: str) -> bool:
        """Whether the file must stay as it is, as in local mode, because `git status` would show a change to it."""
        if not (self.spares_tracked or (self.is_local and self._exclude_file)) or self.leads_outside(path):
            return False
        from agent_mem.store.project.shared_files import is_shared, is_unignored

        if (real := self.resolve(path)) not in self._is_the_teams:
            is_new = real not in self._excluded_before
            self._is_the_teams[real] = is_shared(self.root, real) or (is_new and is_unignored(self.root, real))
        return self._is_the_teams[real]

    def may_write(self, path: str) -> bool:
        """Whether the file is safe to write, and not the team's in local mode."""
        return self.stays_inside(path) and not self.is_the_teams(path)

    def stays_inside(self, path: str) -> bool:
        """Whether the path stays inside the project. Warns if it does not."""
        if outside := self.leads_outside(path):
            self.workspace.warn(f"{path} leads out of the project by a symbolic link, so it is left alone.")
        return not outside

    def read(self, path: str) -> str | None:
        """Returns the file's text with the changes planned so far, or None if there is no such file."""
        real = self.resolve(path)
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
        """Returns the part's key in the ledger."""
        return f"{part.kind}:{self.resolve(part.path)}"

    def has(self, part: Part) -> bool:
        """Whether the part is installed, counting the changes planned so far."""
        text = self.read(part.path) if self.exists(part.path) and not self.leads_outside(part.path) else None
        return text is not None and part.strip(text) != text

    def seems_to_have(self, part: Part | None) -> bool:
        """As `has`, but an unreadable file counts as no, since it matters only if it must be changed."""
        with suppress(AmemError, OSError):
            return part is not None and self.has(part)
        return False

    def put(self, part: Part, text: str | None) -> None:
        """Plans to write `text`, which includes the part. If the part is new, the ledger records how to undo this."""
        before = self.read(part.path)
        if self.is_the_teams(part.path):
            return
        if self.is_local:
            self.excluded.add(self.resolve(part.path))
        if text != before and not self.has(part):
            stripped = None if text is None else part.strip(text)
            if (real := self.resolve(part.path)) in self._backed_up:
                self.ledger.record_backup(self.key(part), before, stripped, _BACKUP_FOLDER + real)
            else:
                self.ledger.record_original(self.key(part), before, stripped)
        self.write(part.path, text)

    def remove(self, part: Part) -> None:
        """Plans to remove the part, and to restore the file's original form if the ledger has it."""
        if self.has(part):
            self.write(part.path, self.ledger.original(self.key(part), part.strip(self.read(part.path) or "")))
        for table in (self.ledger.added, self.ledger.written):
            table.pop(self.key(part), None)
        if part.kind == "block":
            self.ledger.drop_block(self.resolve(part.path))

    def write(self, path: str, text: str | None) -> None:
        """Plans to write `text`, or to delete the file if `text` is None."""
        if text != self.read(path) and not self.is_the_teams(path):
            self._new[self.resolve(path)] = text
            if text is None:
                self.excluded.discard(self.resolve(path))

    def back_up(self, path: str) -> None:
        """Plans a backup of the file, because it is about to lose text that a person may have edited."""
        self._backed_up.add(self.resolve(path))

    def finish(self, *, dry_run: bool) -> list[FileChange]:
        """Applies the planned changes and returns them. A dry run writes nothing, and returns a diff for each."""
        changed = [path for path, text in self._new.items() if text != self._old[path]]
        if not dry_run:
            self._apply(changed)
        changes = [self._change(path, with_diff=dry_run) for path in changed]
        if self._exclude_file and self.excluded != self._excluded_before:
            changes.append(
                FileChange(os.path.relpath(self._exclude_file.file, self.root).replace(os.sep, "/"), "updated")
            )
        return changes

    def _change(self, path: str, *, with_diff: bool) -> FileChange:
        old, new, name = self._old[path], self._new[path], self.shown(path)
        if old is None:
            action = "created"
        elif new is None:
            action = "removed"
        else:
            action = "updated"
        change = FileChange(name, action)
        if not with_diff:
            return change
        from difflib import unified_diff

        lines = unified_diff(plain(old or "").splitlines(), plain(new or "").splitlines(), name, name, lineterm="")
        return change._replace(diff="\n".join(lines))

    def _apply(self, changed: list[str]) -> None:
        """Writes the changed files and the ledger. If a write fails, the files already written are restored."""
        store, done = self.workspace.store, []
        has_ledger = self.in_home or is_store(store.root)
        if has_ledger and not self.in_home:
            store.prepare_local()
        for path in sorted(self._backed_up):
            disk.replace_file(store.local(_BACKUP_FOLDER + path), (self._old[path] or "").encode())
            self.workspace.warn("Took over the npm tool's rule files. Copies are in .context/.local/replaced/.")
        # A file is excluded for as long as it exists, so that git never shows it, even after a crash.
        during = self._excluded_before | self.excluded
        self._save_excluded(self._excluded_before, during)
        try:
            # Files are removed last, so that a folder is not deleted just before another file is written to it.
            for path in sorted(changed, key=lambda path: self._new[path] is None):
                self._write_to_disk(path, self._new[path])
                done.append(path)
            if has_ledger:
                self.ledger.save()
        except OSError:
            for path in reversed(done):
                self._write_to_disk(path, self._old[path])
            self._save_excluded(during, self._excluded_before)
            raise
        self._save_excluded(during, self.excluded)

    def _save_excluded(self, old: set[str], new: set[str]) -> None:
        if self._exclude_file and new != old:
            self._exclude_file.save(new)

    def _write_to_disk(self, path: str, text: str | None) -> None:
        """Writes the file, or deletes it if `text` is None.

        Folders that a deletion leaves empty are removed too, except one that was already there, empty, before amem
        wrote in it.
        """
        file = self._absolute(path)
        if text is not None:
            if not os.listdir(folder := self._nearest_folder(file)) and folder != self.root:
                self.ledger.folders[self.resolve(folder)] = True
            recovery.replace_outside(self.workspace.store, file, text.encode())
            return
        disk.remove(file)
        with suppress(OSError):
            while (file := os.path.dirname(file)) != self.root and not os.listdir(file):
                if self.ledger.folders.pop(self.resolve(file), False):
                    break
                os.rmdir(file)

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    def _nearest_folder(self, file: str) -> str:
        """Returns the closest ancestor of `file` that exists."""
        while not os.path.lexists(file := os.path.dirname(file)):
            pass
        return file
