"""The one way to rewrite or remove text: first a checkpoint of all pending work, then the change itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from agent_mem.model.entry import Entry
from agent_mem.model.locations import layer_folder
from agent_mem.model.markdown.draft import Draft, Files
from agent_mem.store import journal
from agent_mem.store.history.commit import commit_with_repair
from agent_mem.store.history.head import read_head
from agent_mem.store.history.repository import History
from agent_mem.store.identity import current_identity
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.outside_edits import OutsideEdits, named_ids, report_hand_edits
from agent_mem.workspace.review.switch import held_by_review, under_review
from agent_mem.workspace.validation import check_file_rules
from agent_mem.workspace.workspace import Workspace

CHECKPOINT = "checkpoint"
# A commit that changes more entries than this lists none, so readers of an entry's history must open it.
_ENTRIES_NAMED = 50
# This is about the size of an entry's date and comment.
_COMMENT_BYTES = 150


class Change:
    """One pending change.

    Edit `draft` directly or with `put`; it is written and committed when the `with` block ends.
    """

    def __init__(self, workspace: Workspace, operation: str) -> None:
        self.workspace = workspace
        self.operation = operation
        self.draft = Draft(workspace.store.read, workspace.place_for_new)
        self.branch = workspace.branch
        self.subject = operation
        self.parents: Sequence[str] = ()
        # This is turned off for merges and moves, since `limit` and `read_only` restrict only new edits.
        self.keeps_file_rules = True
        self.names_entries = True
        self.trailers: dict[str, str] = {}
        self._added_bytes: Counter[str] = Counter()
        # These two are set when the block ends.
        self.files: Files = {}
        self.commit = ""

    def put(self, entry: Entry, layer: str = "") -> None:
        """Writes the entry to the file for its state, and removes its other copies in that layer."""
        layer = layer or self.branch
        index = self.workspace.index
        found_in = index.paths_of(layer, entry.id)
        if found_in or (layer, entry.id) in self.draft.placed or index.has_id(entry.id):
            self.draft.put(entry, layer, found_in)
            return
        self.draft.put(self.workspace.with_home_not_full(entry, layer, self._added_bytes.__getitem__), layer)
        self._added_bytes[self.draft.placed[layer, entry.id]] += len(entry.wording.encode()) + _COMMENT_BYTES

    def message(self) -> str:
        ids = {entry_id for _, entry_id in self.draft.placed}
        message = commit_message(self.subject, self.operation, self.branch, ids if self.names_entries else None)
        return message + "".join(f"Amem-{name}: {value}\n" for name, value in self.trailers.items())


@contextmanager
def changing(workspace: Workspace, operation: str, *, dry_run: bool = False) -> Iterator[Change]:
    """Yields a Change under the lock, then writes and commits it. A dry run writes nothing."""
    with nullcontext() if dry_run else workspace.locked():
        if not dry_run:
            # Hand edits get their stamps first, so that the change starts from them.
            had_written = workspace.has_written
            _stamp_hand_edits(workspace, checkpoint_subject(operation), CHECKPOINT)
            # Stamping is not part of the operation, so the operation can still be retried.
            workspace.has_written = had_written
        change = Change(workspace, operation)
        yield change
        files = change.files = change.draft.changes()
        if change.keeps_file_rules:
            for path, data in files.items():
                check_file_rules(path, change.draft.original(path), data)
        if not dry_run and (files or change.parents):
            journal.check_files(workspace.store, files)
            _commit_as_is(workspace, checkpoint_subject(operation), CHECKPOINT)
            change.commit = _apply(workspace, operation, files, change.message(), change.parents)


def commit_pending(workspace: Workspace, subject: str, operation: str = "commit") -> str:
    """Commits all pending work. Returns the commit, or an empty string if nothing was pending."""
    with workspace.locked():
        stamped = workspace.read_index(lambda: _stamp_hand_edits(workspace, subject, operation))
        return stamped or _commit_as_is(workspace, subject, operation)


def checkpoint_before(workspace: Workspace, operation: str) -> None:
    """Commits pending work for an operation that needs a clean store even if it changes no file."""
    commit_pending(workspace, checkpoint_subject(operation), CHECKPOINT)


def checkpoint_subject(operation: str) -> str:
    return f"{operation}: pre-{operation} checkpoint"


def write_uncommitted(workspace: Workspace, files: Files, operation: str = "write") -> None:
    """Writes files that replace no existing text, and leaves them for the next commit."""
    with workspace.locked():
        _apply(workspace, operation, files, "")


def commit_message(subject: str, operation: str, branch: str, ids: set[str] | None) -> str:
    """Returns the subject with amem's trailers. With `ids` None, the commit does not list its entries."""
    trailers = f"Amem-Operation: {operation}\nAmem-Branch: {branch}\n"
    if ids is not None and len(ids) <= _ENTRIES_NAMED:
        trailers += f"Amem-Entries: {' '.join(sorted(ids)) or 'none'}\n"
    return f"{subject.replace(chr(0), ' ').strip()}\n\n{trailers}"


def _apply(workspace: Workspace, operation: str, files: Files, message: str, parents: Sequence[str] = ()) -> str:
    if any(path.startswith(layer_folder(workspace.branch)) and data for path, data in files.items()):
        files = workspace.branches.missing_files(workspace.now) | files
    with under_review(workspace, operation, files=files):
        had_written = workspace.has_written
        workspace.files_changed([path for path, data in files.items() if data and not workspace.store.exists(path)])
        try:
            return journal.apply(workspace.store, files, message, current_identity(workspace.store), parents)
        except OSError:
            # Unless its plan waits for free space, the change has left the files as they were.
            workspace.has_written = had_written or journal.has_plan(workspace.store)
            raise


def _commit_as_is(workspace: Workspace, subject: str, operation: str) -> str:
    store = workspace.store
    # Review tells the user's own hand edits by their not being committed yet.
    held_by_review(workspace)
    # Nothing is stamped in a tracked store, so there any entry may have changed.
    message = commit_message(subject, operation, workspace.branch, None if is_tracked(store) else set())
    return commit_with_repair(store, message, current_identity(store))


def _stamp_hand_edits(workspace: Workspace, subject: str, operation: str) -> str:
    """If any entry was changed or dropped outside amem, records that and commits all that is pending."""
    store, edits = workspace.store, OutsideEdits(workspace)
    if not edits.paths:
        return ""
    held_by_review(workspace)
    draft, was_overwritten = Draft(store.read), edits.overwrote_appends()
    if is_tracked(store):
        found = edits.survey()
        if was_overwritten:
            _report_overwritten(workspace, edits)
    elif read_head(store).commit or was_overwritten:
        found = edits.absorb(draft, edits.paths)
    else:
        return ""
    files = draft.changes()
    if was_overwritten or any(found):
        commit_appends(workspace, edits)
    if files:
        # A merged old copy can change entries that were not put one by one.
        ids = {entry_id for _, entry_id in draft.placed} if len(draft.placed) == sum(map(len, found)) > 0 else None
        commit = _apply(workspace, CHECKPOINT, files, commit_message(subject, operation, workspace.branch, ids))
    else:
        commit = _commit_as_is(workspace, subject, operation) if any(found) else ""
    if edits.erased_again:
        # The index's free pages may still hold the purged text.
        workspace.discard_index()
    report_hand_edits(workspace, found, commit)
    return commit


def commit_appends(workspace: Workspace, edits: OutsideEdits) -> None:
    """Commits the entries saved since the last commit as they were saved, so that `undo` and `restore` reach them."""
    message = commit_message("checkpoint: entries as they were saved", CHECKPOINT, workspace.branch, set())
    contents = edits.acknowledged(list(edits.appends))
    with History(workspace.store) as history:
        history.commit_contents(contents, message, current_identity(workspace.store))


def _report_overwritten(workspace: Workspace, edits: OutsideEdits) -> None:
    from agent_mem.workspace.lost_entries import overwritten_entries

    if ids := [lost.entry.id for lost in overwritten_entries(workspace, edits)]:
        workspace.store.notices.append(
            f"Saved, but now neither in the files nor in git: {named_ids(ids)}. `amem restore ID` brings one back."
        )
