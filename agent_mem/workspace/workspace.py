"""The context of one operation: a store, seen from one branch, with its settings, lock and index."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple, TypeVar

from agent_mem.errors import AmemError
from agent_mem.index.index import Index, delete_index, is_disk_error
from agent_mem.index.rows import IndexedFile
from agent_mem.model import limits
from agent_mem.model.entry import Entry
from agent_mem.model.locations import homes_after, path_by_branch, path_for
from agent_mem.model.settings import BY_BRANCH_SETTING, REVIEW_SETTING
from agent_mem.store import disk, recovery
from agent_mem.store.config import Config, NewerFormatError, load_config, with_local_settings
from agent_mem.store.git_dirs import git_dir, own_git_dir
from agent_mem.store.local.hidden import hidden_ids, save_hidden_ids
from agent_mem.store.lock import WAIT_SECONDS, StoreBusyError, hold_lock
from agent_mem.store.store import Store
from agent_mem.workspace.branch_choice import BranchChoice

Result = TypeVar("Result")


class Caller(NamedTuple):
    """What kind of front end runs the operation."""

    lock_wait_seconds: float
    # True if it must answer at once and shows no warnings. Packing and notices then wait for the next command.
    is_background: bool


COMMAND = Caller(WAIT_SECONDS, is_background=False)
HOOK = Caller(1, is_background=True)
COMPLETION = Caller(0.3, is_background=True)


class Workspace:
    def __init__(self, store: Store, folder: str, branch: str | None = None, caller: Caller = COMMAND) -> None:
        self.store = store
        # The user's working folder, against which their paths are resolved.
        self.folder = folder
        self.caller = caller
        self.requested_branch = branch or ("" if store.is_personal else os.environ.get("AMEM_BRANCH", ""))
        self.now = disk.now()
        self.warnings: list[str] = []
        # The runner sets this from the operation's needs.
        self.needs_valid_config = True
        self.took_lock = False
        # Once this is set, the operation must not be run a second time.
        self.has_written = False
        self.new_files: list[str] = []
        # With `--global` this is False, and the personal store is read whole, other projects' entries included.
        self.serves_project = True
        # What is read may be passed on, so it has nothing of this user's own: no personal entry, inbox or verdict.
        self.is_for_others = False
        # `personal.opening` and `review.held` keep these here, for the length of the operation.
        self.personal: Workspace | None = None
        self.held_changes: object = None
        # Whether a read has tried to move the waiting personal entries to their store.
        self.has_tried_delivery = False
        self._other_indexes: list[Index] = []
        self._config: Config | None = None
        self._hidden_ids: list[str] | None = None
        self._index: Index | None = None
        self._index_is_current = self.is_locked = False

    def warn(self, *messages: str) -> None:
        self.warnings += [message for message in messages if message not in self.warnings]

    @property
    def config(self) -> Config:
        if self._config is None:
            try:
                self._config = load_config(self.store)
            except AmemError as error:
                if self.needs_valid_config or isinstance(error, NewerFormatError):
                    raise
                self._config = with_local_settings(self.store, {})
        return self._config

    @property
    def is_reviewed(self) -> bool:
        """Whether others' changes wait for this user's approval."""
        return self.config.text(REVIEW_SETTING) != "off" and not self.store.is_personal

    @cached_property
    def branches(self) -> BranchChoice:
        return BranchChoice(self.store, self.config, self.requested_branch, self.warn)

    @property
    def branch(self) -> str:
        """The memory branch that this call works on."""
        return self.branches.current

    @cached_property
    def working_path(self) -> str:
        """The working folder relative to the project's root. It is "." there, and outside the project."""
        folder = os.path.realpath(self.folder)
        if folder == self.store.project:
            return "."
        from agent_mem.store.project.files import path_on_disk, relative_to

        return "." if relative_to(self.store.root, folder) else path_on_disk(self.store.project, folder) or "."

    def hidden_ids(self) -> list[str]:
        """Returns the ids that `forget --local` keeps from this user's agent."""
        if self._hidden_ids is None:
            self._hidden_ids = hidden_ids(self.store)
        return [] if self.is_for_others else self._hidden_ids

    def set_hidden_ids(self, ids: set[str]) -> None:
        save_hidden_ids(self.store, ids)
        self._hidden_ids = None

    def place_for_new(self, path: str) -> str:
        """Returns the file for an entry that is new to `path`. Under `track --by-branch`, that is the git branch's."""
        return path_by_branch(path, self.own_files_name) if self.own_files_name else path

    def with_home_not_full(self, entry: Entry, layer: str, added: Callable[[str], int] = lambda path: 0) -> Entry:
        """Returns a new entry with a home that is not full. `added` gives the bytes that are about to join a file."""
        for home in homes_after(entry.home):
            path = self.place_for_new(path_for(entry._replace(home=home), layer))
            file = self.index.files.get(path) or IndexedFile(path)
            size = os.path.getsize(self.store.absolute(path)) if file.problem else file.size
            if size + added(path) < limits.FULL_FILE_BYTES:
                return entry._replace(home=home)
        return entry

    @cached_property
    def own_files_name(self) -> str:
        """The name under which this git branch keeps files of its own, or "" if it writes to the common ones."""
        checkout = self.store.checkout if self.config.flag(BY_BRANCH_SETTING) else None
        if not checkout or git_dir(self.store) == own_git_dir(self.store) or checkout.branch != checkout.topic_branch:
            return ""
        from agent_mem.model.branch_names import folder_for_code_branch
        from agent_mem.store.identity import current_identity

        return folder_for_code_branch(checkout.branch or checkout.commit[:8], current_identity(self.store).name)

    def files_changed(self, new_files: Sequence[str] = ()) -> None:
        """Records that the store's files were written, so that the index and the settings are read again."""
        self.new_files += new_files
        self.has_written = True
        self._config, self._index_is_current, self.held_changes = None, False, None

    @contextmanager
    def locked(self, wait: float | None = None) -> Iterator[None]:
        """Holds the store's lock, after finishing whatever a killed writer left. Blocks can be nested."""
        if self.is_locked:
            yield
            return
        with hold_lock(self.store, self.caller.lock_wait_seconds if wait is None else wait):
            if not self.store.is_adopted():
                from agent_mem.workspace.adoption import adopt

                adopt(self.store)
            with recovery.writing(self.store):
                self.is_locked = self.took_lock = True
                try:
                    self._catch_up()
                    yield
                finally:
                    self.is_locked = False

    def _catch_up(self) -> None:
        """Takes in what other processes did before this one got the lock."""
        # The file that an open connection reads may have been replaced meanwhile.
        if self._index and self._index_is_current and not self._index.in_memory:
            self._close_index()
        self.now, self._hidden_ids = disk.now(), None
        if recovery.has_unfinished_change(self.store):
            from agent_mem.store import journal

            self._config = None
            journal.resume(self.store)

    @property
    def index(self) -> Index:
        """The index, matching the files as they were at its first use or when the lock was last taken."""
        return self.read_index(self._current_index)

    def update_index(self) -> None:
        """Brings the index on disk up to date, without the warnings that a reader would get."""
        if not self._index_is_current:
            with self.locked():
                self._index = self._index or Index(self.store, self.caller.lock_wait_seconds)
                self._index.refresh()

    def read_index(self, query: Callable[[], Result]) -> Result:
        """Runs `query`, and once more on a new index if this one is corrupt.

        Use it for queries after a change, when the runner can no longer start the whole operation again.
        """
        try:
            return query()
        except sqlite3.DatabaseError as error:
            if is_disk_error(error):
                raise
            self.discard_index()
            return query()

    def discard_index(self) -> None:
        """Deletes the index, so that its next use builds it again. A read-only store gets one in memory."""
        self.close()
        if self.personal:
            self.personal.discard_index()
        try:
            with self.locked():
                delete_index(self.store)
        except OSError:
            self._index = Index(self.store, self.caller.lock_wait_seconds, in_memory=True)

    def keep_open(self, index: Index) -> Index:
        """Returns the index, which now closes along with the workspace."""
        self._other_indexes.append(index)
        return index

    def close(self) -> None:
        self._close_index()
        while self._other_indexes:
            self._other_indexes.pop().close()
        if self.personal:
            self.personal.close()

    def _close_index(self) -> None:
        if self._index:
            self._index.close()
        self._index, self._index_is_current, self.held_changes = None, False, None

    def _current_index(self) -> Index:
        index = self._index = self._index or Index(self.store, self.caller.lock_wait_seconds)
        if not self._index_is_current:
            if recovery.has_unfinished_change(self.store) or not index.is_current():
                self._refresh(index)
            self._index_is_current = True
            self.warn(*(f"{file.problem} It is left out." for file in index.files.values() if file.problem))
        return index

    def _refresh(self, index: Index) -> None:
        try:
            # The lock keeps the index from reading a change that is half made.
            with self.locked():
                index.refresh()
        except StoreBusyError:
            if not index.is_usable():
                raise
            self.warn("The store is busy, so its newest changes may be missing here.")
        except (OSError, sqlite3.OperationalError):
            index.move_to_memory()
            index.refresh()
