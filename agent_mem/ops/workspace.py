"""What every operation works on: a store, seen from one branch, for the length of one call."""

import errno
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from agent_mem.errors import AmemError
from agent_mem.model.places import MAIN, layer_folder
from agent_mem.search.index import Index, delete_index
from agent_mem.store import disk
from agent_mem.store.active_branch import chosen_branch
from agent_mem.store.config import Config, NewerFormatError, load_config
from agent_mem.store.lock import WAIT_SECONDS, StoreBusyError, hold_lock
from agent_mem.store.pack_schedule import note_packing, packing_is_due
from agent_mem.store.store import Store

if TYPE_CHECKING:
    from agent_mem.model.draft import Files

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Workspace:
    def __init__(self, store: Store, folder: str, branch: str | None = None, wait: float = WAIT_SECONDS) -> None:
        self.store = store
        # Where the user is, for the paths that they give.
        self.folder = folder
        self.now = disk.now()
        self.warnings: list[str] = []
        self.named_branch = branch or os.environ.get("AMEM_BRANCH", "")
        # Set for reading or replacing config.yaml, which has to work while that is broken.
        self.mends_config = False
        self._wait = wait
        self._index: Index | None = None
        self._index_is_current = False
        self._is_locked = self._took_lock = False

    def run(
        self,
        operation: Callable[Concatenate["Workspace", Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Call an operation. A damaged index is built again, and a refusal by the disk becomes an AmemError."""
        try:
            try:
                self.warn(*self.config.problems)
                result = operation(self, *args, **kwargs)
            except sqlite3.DatabaseError as error:
                if _is_about_the_disk(error):
                    raise
                self.close()
                try:
                    with hold_lock(self.store, self._wait):
                        delete_index(self.store)
                except OSError:
                    self._index = Index(self.store, self._wait, in_memory=True)
                result = operation(self, *args, **kwargs)
        except (OSError, sqlite3.OperationalError) as error:
            raise _explained(error) from error
        finally:
            self.close()
        # Hooks, which wait less for the lock, have a deadline too.
        if self._took_lock and self._wait >= WAIT_SECONDS and packing_is_due(self.store):
            self._pack()
        return result

    def _pack(self) -> None:
        from agent_mem.store.history import History
        from agent_mem.store.packing import pack_new_objects

        try:
            with self.locked(), History(self.store) as history:
                if packing_is_due(self.store):
                    note_packing(self.store)
                    pack_new_objects(history)
        except (AmemError, OSError) as error:
            self.warn(f"The history could not be packed: {error}")

    def close(self) -> None:
        if self._index:
            self._index.close()
        self._index, self._index_is_current = None, False

    def warn(self, *messages: str) -> None:
        self.warnings += [message for message in messages if message not in self.warnings]

    @cached_property
    def config(self) -> Config:
        try:
            return load_config(self.store)
        except AmemError as error:
            if not self.mends_config or isinstance(error, NewerFormatError):
                raise
            return Config({})

    def has_branch(self, name: str) -> bool:
        if name == MAIN or name == self.followed_branch != "":
            return True
        from agent_mem.model.branch_names import check_branch_name

        # The npm tool took any name, and nested the folders of one with a slash.
        if ".." not in name and name.isprintable() and self.store.exists(f"branches/{name}/purpose.md"):
            return True
        return os.path.isdir(self.store.absolute(layer_folder(check_branch_name(name))))

    def require_branch(self, name: str) -> str:
        if not self.has_branch(name):
            raise AmemError(f'Branch "{name}" not found.', "`amem branches` lists them; `amem branch NAME` makes one.")
        return name

    @cached_property
    def followed_branch(self) -> str:
        """Under `branches.follow_git`, the one for the project's branch. It has no files until it is written to."""
        checkout = self.store.checkout if self.config.flag("branches.follow_git") else None
        if not checkout or not checkout.topic_branch:
            return ""
        from agent_mem.model.branch_names import name_for_code_branch

        return name_for_code_branch(checkout.topic_branch)

    def missing_branch_files(self) -> "Files":
        """What a followed branch needs beside its first memory."""
        name, checkout = self.branch, self.store.checkout
        if not checkout or name != self.followed_branch or self.store.exists(layer_folder(name) + "purpose.md"):
            return {}
        from agent_mem.model.branch_files import FOLLOWS, new_branch_files

        return new_branch_files(name, FOLLOWS + checkout.branch, self.now)

    @cached_property
    def branch(self) -> str:
        """The branch in force."""
        if self.named_branch:
            return self.require_branch(self.named_branch)
        if self.config.flag("branches.follow_git"):
            name = chosen_branch(self.store, on_this_code_branch=True) or self.followed_branch or MAIN
        else:
            name = chosen_branch(self.store) or self.config.text("branch") or MAIN
        try:
            return self.require_branch(name)
        except AmemError:
            self.warn(f'The active branch "{name}" is gone, so this is main. `amem switch main` settles that.')
            return MAIN

    @property
    def index(self) -> Index:
        """In step with the files, as they were when it was first asked for or the lock was last taken."""
        index = self._index = self._index or Index(self.store, self._wait)
        if not self._index_is_current:
            if self._has_unfinished_change() or not index.is_current():
                self._refresh(index)
            self._index_is_current = True
            self.warn(*(f"{file.problem} It is left out." for file in index.files.values() if file.problem))
        return index

    def _refresh(self, index: Index) -> None:
        """Under the lock, so as never to read a change that is half made."""
        try:
            with self.locked():
                index.refresh()
        except StoreBusyError:
            if not index.is_usable():
                raise
            self.warn("The store is busy, so its newest changes may be missing here.")
        except (OSError, sqlite3.OperationalError):
            index.move_to_memory()
            index.refresh()

    def files_changed(self) -> None:
        self._index_is_current = False

    @contextmanager
    def locked(self) -> Iterator[None]:
        if self._is_locked:
            yield
            return
        with hold_lock(self.store, self._wait):
            self._is_locked = self._took_lock = True
            try:
                # Start from a new connection: the file that an older one reads may have been replaced.
                if self._index and self._index_is_current and not self._index.in_memory:
                    self.close()
                self.now = disk.now()
                if self._has_unfinished_change():
                    from agent_mem.store import journal

                    journal.finish(self.store)
                yield
            finally:
                self._is_locked = False

    def _has_unfinished_change(self) -> bool:
        return os.path.exists(self.store.local("journal"))


def _is_about_the_disk(error: sqlite3.DatabaseError) -> bool:
    causes = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in causes


def _explained(error: OSError | sqlite3.OperationalError) -> AmemError:
    if not isinstance(error, OSError):
        return AmemError(f"The index in .context/.local cannot be used: {error}.", "Free some space, or try again.")
    hint = "Check that it exists and that you may read and write it."
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        hint = "Free some space and run the command again."
    where = f": {error.filename}" if error.filename else ""
    return AmemError(f"{error.strerror or error}{where}.", hint)
