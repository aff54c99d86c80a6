"""The changes that review holds, kept in step with the store's files."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from agent_mem.index.approvals import Approvals, changing_approvals, reading_approvals
from agent_mem.index.index import Index
from agent_mem.index.lookups import rows_with_ids
from agent_mem.index.rows import Row
from agent_mem.index.scope import ANY_STATE, Scope
from agent_mem.model.entry import Entry
from agent_mem.model.settings import REVIEW_SETTING
from agent_mem.model.standing import is_pinned
from agent_mem.store import disk
from agent_mem.store.local_files import APPROVED_INDEX
from agent_mem.store.lock import StoreBusyError
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.model.markdown.draft import Files
    from agent_mem.workspace.review.compare import Comparison

# These operations bring in what others wrote.
_FROM_OTHERS = ("pull", "import")
_NOT_APPROVED = "(A change by someone else that the user has not approved.)"


class HeldChanges:
    """What a reader needs of the approvals, as they were at one moment."""

    def __init__(self, workspace: Workspace, approvals: Approvals, *, is_saved: bool = True) -> None:
        self.held, self.is_saved = approvals.held(), is_saved
        self.paths = list(filter(is_pinned, self.held))
        self.ids = [target for target in self.held if not is_pinned(target)]
        self.pinned = approvals.pinned()
        self.waiting = sum(held.is_waiting for held in self.held.values())
        # This index has the approved versions of what is held. It is None if there are none.
        self.stand_ins = self._open_stand_ins(workspace, approvals) if self.held else None
        self._index = workspace.index
        self._files, self._write_count = self._index.files, self._index.write_count()

    def _open_stand_ins(self, workspace: Workspace, approvals: Approvals) -> Index | None:
        version, wait = approvals.state()["version"], workspace.caller.lock_wait_seconds
        index = workspace.keep_open(Index(workspace.store, wait, name=APPROVED_INDEX))
        if not index.is_filled_with(version):
            entries = [(layer, *copy) for name in self.ids for layer, copy in approvals.copies(name).items()]
            files = {path: self.pinned[path] for path in self.paths if path in self.pinned}
            if not entries and not files:
                return None
            if not (self.is_saved and workspace.is_locked):
                index.move_to_memory()
            index.fill(version, entries, files)
        return index

    def approved_row(self, row: Row) -> Row:
        """Returns the row's approved version. If it has none, the row keeps nothing that its author wrote."""
        # The gate, which masks each row, has chosen among approved versions already.
        if row.is_masked or (row.entry.id not in self.held and row.path not in self.held):
            return row
        approved = self._stand_ins_for(row)
        blank = Entry(row.entry.id, row.entry.created, _NOT_APPROVED, forgotten=row.entry.forgotten)
        return approved[0] if approved else row._replace(entry=blank)

    def has_approved(self, row: Row) -> bool:
        return bool(self._stand_ins_for(row))

    def _stand_ins_for(self, row: Row) -> list[Row]:
        scope = Scope(row.layer, ANY_STATE, prose=True)
        return rows_with_ids(self.stand_ins, scope, [row.entry.id]) if self.stand_ins else []

    def is_for(self, index: Index) -> bool:
        """Whether this process has not changed the index since."""
        return index is self._index and index.files is self._files

    def is_overtaken(self) -> bool:
        """Whether another process has changed the index since, so that it may have rows that nobody compared."""
        return self._index.write_count() != self._write_count


def held_changes(workspace: Workspace) -> HeldChanges:
    """Returns what is held. If the files have changed, it first compares them with the approved versions."""
    known = workspace.held_changes
    if not (isinstance(known, HeldChanges) and known.is_for(workspace.index)):
        known = workspace.held_changes = _up_to_date(workspace)
    return known


def _up_to_date(workspace: Workspace) -> HeldChanges:
    with reading_approvals(workspace.store) as approvals:
        state = approvals.state()
        if state.get("basis") == _basis(workspace) and not state.get("route"):
            return HeldChanges(workspace, approvals)
    with suppress(StoreBusyError, OSError):
        with comparing(workspace):
            pass
        if isinstance(workspace.held_changes, HeldChanges):
            return workspace.held_changes
    with changing_approvals(workspace.store, in_memory=True) as approvals:
        _compare(workspace, approvals)
        return HeldChanges(workspace, approvals, is_saved=False)


def _basis(workspace: Workspace) -> dict[str, str]:
    """Returns a mark of each file's content. The level of review goes under the empty name."""
    pinned = {path: disk.signature(stat) for path, stat in workspace.store.scan("system/").items() if is_pinned(path)}
    indexed = {path: f"{file.size} {file.checksum}" for path, file in workspace.index.files.items()}
    return pinned | indexed | {"": workspace.config.text(REVIEW_SETTING)}


@contextmanager
def comparing(workspace: Workspace, *, starts_now: bool = False) -> Iterator[tuple[Approvals, "Comparison"]]:
    """Brings the approvals up to date under the lock, yields them for a change, and saves them.

    With `starts_now`, review has just been turned on, so all that the store holds is approved.
    """
    with workspace.locked(), _saving(workspace) as approvals:
        yield approvals, _compare(workspace, approvals, starts_now=starts_now)


@contextmanager
def _saving(workspace: Workspace) -> Iterator[Approvals]:
    with changing_approvals(workspace.store) as approvals:
        was_held = approvals.held()
        yield approvals
        if was_held or approvals.held():
            approvals.set_state(version=os.urandom(8).hex())
        known = HeldChanges(workspace, approvals)
    workspace.held_changes = known


def _compare(workspace: Workspace, approvals: Approvals, *, starts_now: bool = False) -> "Comparison":
    from agent_mem.workspace.review.compare import Comparison

    state, basis, comparison = approvals.state(), _basis(workspace), Comparison(workspace, approvals)
    if not state:
        comparison.start(basis, approves_all=starts_now)
    if basis != state.get("basis"):
        targets = comparison.targets_in(_differing(state.get("basis", {}), basis))
        if operation := _interrupted_operation(workspace, state, basis):
            comparison.take_own_change(targets, replaces_files=operation == "write")
        else:
            comparison.take_other_changes(targets, state.get("route", ""))
    approvals.set_state(basis=basis, route="", own=None, version=state.get("version", ""))
    return Comparison(workspace, approvals)


def _interrupted_operation(workspace: Workspace, state: dict[str, Any], basis: dict[str, str]) -> str:
    """Returns the user's own operation that was cut short, if the files differ by exactly what it meant to write."""
    if not state.get("own") or state["route"] or state["basis"][""] != basis[""]:
        return ""
    operation, digests = state["own"]
    written = _digests({path: workspace.store.read(path) for path in digests})
    return str(operation) if written == digests and {*_differing(state["basis"], basis)} <= {*digests} else ""


def _digests(files: "Files") -> dict[str, str]:
    from hashlib import sha256

    return {path: "" if data is None else sha256(data).hexdigest() for path, data in files.items()}


@contextmanager
def viewing(workspace: Workspace) -> Iterator[Approvals]:
    """Yields the approvals, up to date, for reading. A store that is busy or read-only is compared in memory."""
    is_saved = held_changes(workspace).is_saved
    store = workspace.store
    with reading_approvals(store) if is_saved else changing_approvals(store, in_memory=True) as approvals:
        if not is_saved:
            _compare(workspace, approvals)
        yield approvals


def _differing(old: dict[str, str], new: dict[str, str]) -> list[str]:
    return [path for path in old | new if path and old.get(path) != new.get(path)]


@contextmanager
def reviewing(
    workspace: Workspace, operation: str, only: Collection[str] = (), files: "Files | None" = None
) -> Iterator[None]:
    """Surrounds a write by amem, and then approves or holds what it changed. The caller holds the lock.

    `only` names the targets that the write can change, if they are known. `files` is what a rewrite will leave.
    """
    held_changes(workspace)
    if operation in _FROM_OTHERS:
        # This is saved first, so that the changes are still known to be others' after a crash.
        with changing_approvals(workspace.store) as approvals:
            approvals.set_state(route=operation)
        workspace.held_changes = None
        yield
        workspace.read_index(lambda: held_changes(workspace))
        return
    if files:
        # Without this record, a crash would leave a committed change that looks like someone else's.
        with changing_approvals(workspace.store) as approvals:
            approvals.set_state(own=(operation, _digests(files)))
    yield
    workspace.read_index(lambda: _take_own_change(workspace, operation, only))


def _take_own_change(workspace: Workspace, operation: str, only: Collection[str]) -> None:
    from agent_mem.workspace.review.compare import Comparison

    with _saving(workspace) as approvals:
        basis, comparison = _basis(workspace), Comparison(workspace, approvals)
        targets = only or comparison.targets_in(_differing(approvals.state()["basis"], basis))
        comparison.take_own_change(targets, replaces_files=operation == "write")
        approvals.set_state(basis=basis, own=None)
