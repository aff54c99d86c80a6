"""The one path by which text is rewritten or removed: a checkpoint of what is pending, then the change itself."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from agent_mem.model.blocks import split_blocks
from agent_mem.model.draft import Draft, Files
from agent_mem.model.entry import Entry
from agent_mem.model.hand_edits import part_copied_entries, record_hand_edits
from agent_mem.model.places import layer_folder, place_of
from agent_mem.ops.guards import check_file_rules
from agent_mem.ops.workspace import Workspace
from agent_mem.store import journal
from agent_mem.store.head import Committed, Head, blob_id, is_tracked, pending_paths, read_head
from agent_mem.store.history import History
from agent_mem.store.identity import current_identity
from agent_mem.store.store import Store

CHECKPOINT = "checkpoint"
# With more than these, a commit names none, and whoever wants an entry's history has to look inside it.
_ENTRIES_NAMED = 50


class Change:
    """Edit `draft`, directly or by `put`. When the `with` block ends, it is written and committed."""

    def __init__(self, workspace: Workspace, operation: str) -> None:
        self.workspace = workspace
        self.operation = operation
        self.draft = Draft(workspace.store.read)
        self.branch = workspace.branch
        self.subject = operation
        self.parents: Sequence[str] = ()
        # Off for what others wrote, and for moves: front matter's rules hold back only new edits.
        self.keeps_file_rules = True
        self.names_entries = True
        self.trailers: dict[str, str] = {}
        # Set when the block ends.
        self.files: Files = {}
        self.commit = ""

    def put(self, entry: Entry, layer: str = "") -> None:
        layer = layer or self.branch
        self.draft.put(entry, layer, self.workspace.index.paths_of(layer, entry.id))

    def message(self) -> str:
        ids = {entry_id for _, entry_id in self.draft.placed}
        message = commit_message(self.subject, self.operation, self.branch, ids if self.names_entries else None)
        return message + "".join(f"Amem-{name}: {value}\n" for name, value in self.trailers.items())


@contextmanager
def changing(workspace: Workspace, operation: str, *, dry_run: bool = False) -> Iterator[Change]:
    with nullcontext() if dry_run else workspace.locked():
        if not dry_run:
            # Hand edits get their stamps first, so that the change starts from them.
            _stamp_hand_edits(workspace, checkpoint_subject(operation), CHECKPOINT)
        change = Change(workspace, operation)
        yield change
        files = change.files = change.draft.changes()
        if change.keeps_file_rules:
            for path, data in files.items():
                check_file_rules(path, change.draft.original(path), data)
        if not dry_run and (files or change.parents):
            journal.check_files(workspace.store, files)
            _commit_as_is(workspace, checkpoint_subject(operation), CHECKPOINT)
            change.commit = _apply(workspace, files, change.message(), change.parents)


def commit_pending(workspace: Workspace, subject: str, operation: str = "commit") -> str:
    """Gives the commit, or nothing if nothing was pending."""
    with workspace.locked():
        return _stamp_hand_edits(workspace, subject, operation) or _commit_as_is(workspace, subject, operation)


def checkpoint_before(workspace: Workspace, operation: str) -> None:
    """For an operation that needs what is pending committed even if it changes no file."""
    commit_pending(workspace, checkpoint_subject(operation), CHECKPOINT)


def checkpoint_subject(operation: str) -> str:
    return f"{operation}: pre-{operation} checkpoint"


def write_uncommitted(workspace: Workspace, files: Files) -> None:
    """For files that replace no text. The next commit records them."""
    with workspace.locked():
        _apply(workspace, files, "")


def commit_message(subject: str, operation: str, branch: str, ids: set[str] | None) -> str:
    trailers = f"Amem-Operation: {operation}\nAmem-Branch: {branch}\n"
    if ids is not None and len(ids) <= _ENTRIES_NAMED:
        trailers += f"Amem-Entries: {' '.join(sorted(ids)) or 'none'}\n"
    return f"{subject.replace(chr(0), ' ').strip()}\n\n{trailers}"


def as_committed(store: Store, head: Head, paths: Sequence[str]) -> Files:
    with History(store) as history:
        return {path: history.blob(head.files[path].blob) if path in head.files else None for path in paths}


def _apply(workspace: Workspace, files: Files, message: str, parents: Sequence[str] = ()) -> str:
    if any(path.startswith(layer_folder(workspace.branch)) and data for path, data in files.items()):
        files = workspace.missing_branch_files() | files
    workspace.files_changed()
    commit = journal.apply(workspace.store, files, message, current_identity(workspace.store), parents)
    vars(workspace).pop("config", None)
    return commit


def _commit_as_is(workspace: Workspace, subject: str, operation: str) -> str:
    store = workspace.store
    # Nothing is stamped in a tracked store, so there any entry may have changed.
    message = commit_message(subject, operation, workspace.branch, None if is_tracked(store) else set())
    with History(store) as history:
        return history.commit(message, current_identity(store))


def _stamp_hand_edits(workspace: Workspace, subject: str, operation: str) -> str:
    """If any entry was changed or dropped by hand, record that and commit all that is pending."""
    store = workspace.store
    head = read_head(store)
    # In a tracked store, `git checkout` looks the same as a hand edit.
    if not head.commit or is_tracked(store):
        return ""
    pending = [path for path in pending_paths(store, head) if place_of(path).holds_entries]
    doubled = workspace.index.files_sharing_ids_with(pending) if pending else []
    if not doubled and all(_only_gained_entries(store.read(path), head.files.get(path)) for path in pending):
        return ""
    draft, before = Draft(store.read), as_committed(store, head, sorted({*pending, *doubled}))
    if doubled:
        part_copied_entries(draft, doubled, before)
    record_hand_edits(draft, before, workspace.now, workspace.index.paths_of)
    if not (files := draft.changes()):
        return ""
    ids = {entry_id for _, entry_id in draft.placed}
    return _apply(workspace, files, commit_message(subject, operation, workspace.branch, ids))


def _only_gained_entries(data: bytes | None, committed: Committed | None) -> bool:
    """The usual case, told without reading the old version or parsing the new."""
    if not committed or data is None:
        return not committed
    added = data[committed.size : committed.size + 200]
    at_line_start = added[:1] in (b"\n", b"\r") or data[committed.size - 1 : committed.size] == b"\n"
    blocks = split_blocks(added.lstrip(b"\r\n").decode(errors="ignore"))
    return bool(at_line_start and blocks and blocks[0].id) and (
        blob_id(memoryview(data)[: committed.size]) == committed.blob
    )
