"""What every operation works on: a store, seen from one branch, for the length of one call."""

import os
import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from agent_mem.errors import AmemError
from agent_mem.index.index import Index, delete_index
from agent_mem.model.locations import MAIN, layer_folder
from agent_mem.model.secrets.redaction import masked
from agent_mem.store import disk, recovery
from agent_mem.store.checkout import head_commit
from agent_mem.store.config import Config, NewerFormatError, load_config
from agent_mem.store.git_dirs import git_dir, tracked_git_dir
from agent_mem.store.history.pack_schedule import note_packing, packing_is_due
from agent_mem.store.local.active_branch import chosen_branch
from agent_mem.store.local.notices import save_notices, take_notices
from agent_mem.store.local_files import HEAD, JOURNAL, PLAN
from agent_mem.store.lock import WAIT_SECONDS, StoreBusyError, hold_lock
from agent_mem.store.store import Store

if TYPE_CHECKING:
    from agent_mem.model.markdown.draft import Files

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_TAKING_IT_AS_IT_IS: set[object] = set()


def without_recovery(operation: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For an operation that must find the store as it was left: `run` repairs and caches nothing for it."""
    _TAKING_IT_AS_IT_IS.add(operation)
    return operation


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
        # Once this is set, the operation must not be run a second time.
        self.has_written = False
        self._new_files: list[str] = []

    def run(
        self,
        operation: Callable[Concatenate["Workspace", Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Call an operation. A damaged index or history is repaired, and a refusal by the disk becomes an AmemError."""
        try:
            try:
                if operation in _TAKING_IT_AS_IT_IS:
                    return operation(self, *args, **kwargs)
                self.recover()
                self.warn(*self.config.problems)
                result = self._past_damaged_history(lambda: operation(self, *args, **kwargs))
            except sqlite3.DatabaseError as error:
                if _is_about_the_disk(error):
                    raise
                self.discard_index()
                if self.has_written:
                    raise AmemError(
                        "The search index was damaged, and cut the command short after it had written.",
                        "The index is repaired. `amem log` shows what was done; do not repeat that.",
                    ) from error
                result = operation(self, *args, **kwargs)
        except (OSError, sqlite3.OperationalError) as error:
            raise _explained(error, is_begun=os.path.exists(self.store.local(PLAN))) from error
        finally:
            self.close()
            self._name_new_files()
            self._pass_on_notices(is_saved=operation not in _TAKING_IT_AS_IT_IS)
        if recovery.is_owed(self.store, "purge") and not recovery.was_cut_short(self.store):
            self.warn("A purge was cut short, so its text may still be in the history. Run that purge again.")
        # Hooks, which wait less for the lock, have a deadline too.
        if self._took_lock and self._wait >= WAIT_SECONDS and packing_is_due(self.store):
            self._pack()
            self._pass_on_notices()
        return result

    def read_index(self, query: Callable[[], Result]) -> Result:
        """For a query after a change. It is run again on a new index, since the change itself must not be."""
        try:
            return query()
        except sqlite3.DatabaseError as error:
            if _is_about_the_disk(error):
                raise
            self.discard_index()
            return query()

    def discard_index(self) -> None:
        self.close()
        try:
            with self.locked():
                delete_index(self.store)
        except OSError:
            self._index = Index(self.store, self._wait, in_memory=True)

    def _name_new_files(self) -> None:
        """`git commit -a` leaves new files out, and `git clean` then deletes them."""
        new = [path for path in self._new_files if self.store.exists(path)]
        self._new_files = []
        if new and git_dir(self.store) == tracked_git_dir(self.store):
            more = f" and {len(new) - 1} more" if len(new) > 1 else ""
            self.store.notices.append(f"New to git: .context/{new[0]}{more}. Run `git add .context` before you commit.")

    def _pass_on_notices(self, *, is_saved: bool = True) -> None:
        """Nobody reads a hook's warnings, so its notices are saved for the next command."""
        if self._wait < WAIT_SECONDS:
            save_notices(self.store)
        elif is_saved:
            self.warn(*take_notices(self.store))
        else:
            self.warn(*self.store.notices)
            self.store.notices.clear()

    def recover(self) -> None:
        """For operations that take no lock too. It never waits: whoever holds the lock has done this already."""
        is_new_here = os.path.lexists(os.path.join(self.store.root, ".local")) and not self.store.is_adopted()
        if is_new_here or recovery.was_cut_short(self.store) or self._has_unfinished_change():
            with suppress(AmemError, OSError), self.locked(wait=0):
                pass

    def _past_damaged_history(self, call: Callable[[], Result]) -> Result:
        if _lost_its_head(self.store):
            with suppress(OSError, StoreBusyError):
                self.repair_history()
        try:
            return call()
        except AmemError as error:
            if not _is_about_the_history(error) or not os.path.isdir(self.store.root):
                raise
            # Another process may have repaired it first, so the second try does not depend on this.
            was_damaged = self.repair_history()
            if not self.has_written:
                return call()
            if not was_damaged:
                raise
            hint = "`amem status` and `amem log` show how far it came. Run it again if need be."
            raise AmemError("Damage in the history, now repaired, cut the command short.", hint) from error

    def repair_history(self) -> bool:
        """Tells whether it was damaged."""
        from agent_mem.store.history.repair import repair_history

        with self.locked():
            return repair_history(self.store)

    def _pack(self) -> None:
        from agent_mem.store.history.packing import pack_new_objects
        from agent_mem.store.history.repository import History

        try:
            with self.locked(), History(self.store) as history:
                if packing_is_due(self.store):
                    note_packing(self.store)
                    pack_new_objects(history)
        except (AmemError, OSError) as error:
            self.warn(f"The history could not be packed: {error}")
            if _is_about_the_history(error):
                with suppress(AmemError, OSError):
                    self.repair_history()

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

        return name_for_code_branch(masked(checkout.topic_branch))

    def missing_branch_files(self) -> "Files":
        """What a followed branch needs beside its first memory."""
        name, checkout = self.branch, self.store.checkout
        if not checkout or name != self.followed_branch or self.store.exists(layer_folder(name) + "purpose.md"):
            return {}
        from agent_mem.model.markdown.branch_files import FOLLOWS, new_branch_files

        return new_branch_files(name, FOLLOWS + masked(checkout.branch), self.now)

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
        return self.read_index(self._current_index)

    def _current_index(self) -> Index:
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

    def files_changed(self, new_files: Sequence[str] = ()) -> None:
        self._new_files += new_files
        self.has_written = True
        self._index_is_current = False

    @contextmanager
    def locked(self, wait: float | None = None) -> Iterator[None]:
        if self._is_locked:
            yield
            return
        with hold_lock(self.store, self._wait if wait is None else wait), ExitStack() as stack:
            if not self.store.is_adopted():
                from agent_mem.workspace.adoption import adopt

                adopt(self.store)
            stack.enter_context(recovery.writing(self.store))
            self._is_locked = self._took_lock = True
            try:
                # Start from a new connection: the file that an older one reads may have been replaced.
                if self._index and self._index_is_current and not self._index.in_memory:
                    self.close()
                self.now = disk.now()
                if self._has_unfinished_change():
                    from agent_mem.store import journal

                    vars(self).pop("config", None)
                    journal.finish(self.store)
                yield
            finally:
                self._is_locked = False

    def _has_unfinished_change(self) -> bool:
        return os.path.exists(self.store.local(JOURNAL)) or recovery.is_append_unfinished(self.store)


def _lost_its_head(store: Store) -> bool:
    """That raises nothing later: it reads as a history with no commit."""
    folder = git_dir(store)
    try:
        return bool(folder) and len(head_commit(folder, folder)) != 40 and os.path.exists(store.local(HEAD))
    except ValueError:
        # A NUL in the ref's name.
        return True


def _is_about_the_history(error: BaseException) -> bool:
    # Only that module raises it, and loading it would slow every refusal.
    history = sys.modules.get("agent_mem.store.history.repository")
    return bool(history and any(isinstance(one, history.DamagedHistoryError) for one in (error, error.__cause__)))


def _is_about_the_disk(error: sqlite3.DatabaseError) -> bool:
    causes = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in causes


def _explained(error: OSError | sqlite3.OperationalError, *, is_begun: bool) -> AmemError:
    if not isinstance(error, OSError):
        return AmemError(f"The index in .context/.local cannot be used: {error}.", "Free some space, or try again.")
    hint = "Check that it exists and that you may read and write it."
    if error.errno in disk.NO_ROOM:
        hint = "Free some space and run the command again."
        if is_begun:
            hint = "Free some space. The next command then finishes the last change, which `amem log` shows."
    where = f": {error.filename}" if error.filename else ""
    return AmemError(f"{error.strerror or error}{where}.", hint)
