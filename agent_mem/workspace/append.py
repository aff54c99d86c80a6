"""Adding an entry: one append and an fsync under the lock, whatever the store's size."""

import os
import sqlite3
from contextlib import suppress

from agent_mem.errors import AmemError
from agent_mem.index.lookups import rows_with_same_text
from agent_mem.index.rows import Row
from agent_mem.index.scope import LIVE, Scope
from agent_mem.model import limits
from agent_mem.model.entry import Entry
from agent_mem.model.ids import id_from_bytes
from agent_mem.model.locations import KIND_FILES, path_for, plain_home, private_folder_of
from agent_mem.model.markdown.document import appended, last_line_of
from agent_mem.model.markdown.front_matter import header_for
from agent_mem.model.secrets.redaction import masked
from agent_mem.model.standing import is_pinned
from agent_mem.store import disk, recovery
from agent_mem.store.identity import current_identity, current_session
from agent_mem.store.local.append_log import log_append
from agent_mem.workspace.lookup import record_by_id, records
from agent_mem.workspace.records import Record
from agent_mem.workspace.review.switch import held_by_review, under_review
from agent_mem.workspace.validation import check_growth
from agent_mem.workspace.workspace import Workspace


def with_origin(workspace: Workspace, entry: Entry) -> Entry:
    """Returns the entry with a new id, the time, its author and session, and the project's branch and commit."""
    checkout = workspace.store.checkout
    return entry._replace(
        id=unused_id(workspace),
        created=entry.created or workspace.now,
        author=current_identity(workspace.store).name,
        session=entry.session or current_session(),
        code_branch=masked(checkout.branch) if checkout else "",
        code_commit=checkout.commit[:8] if checkout else "",
    )


def unused_id(workspace: Workspace) -> str:
    while True:
        entry_id = id_from_bytes(os.urandom(8))
        if not workspace.index.has_id(entry_id):
            return entry_id


def find_same(workspace: Workspace, entry: Entry, scope: Scope | None = None) -> Row | None:
    """Returns the live entry that has the same text and applies to the same paths, if any.

    Without a `scope` to search, a closed task or an expired entry does not count, so that it can be saved again.
    """
    # Saving the words of a change that waits must put them in force.
    held = None if scope else held_by_review(workspace)
    rows = rows_with_same_text(workspace.index, scope or Scope(workspace.branch, LIVE), entry)
    if held:
        rows = [row for row in rows if row.entry.id not in held.held and row.path not in held.held]
    if workspace.store.is_personal:
        rows = [row for row in rows if private_folder_of(row.entry.home) in ("", private_folder_of(entry.home))]
    if not scope:
        rows = [row for row in rows if not row.entry.done and not row.entry.has_expired(workspace.now)]
    return next((row for row in rows if row.entry.scope == entry.scope and entry.title in ("", row.entry.title)), None)


def save(workspace: Workspace, entry: Entry, subject: str) -> Record:
    """Appends the entry unless it is a duplicate. `subject` is the commit message under `auto_commit`."""
    with workspace.locked():
        if same := find_same(workspace, entry):
            return _saved_again(workspace, same, entry)
        entry = with_origin(workspace, entry)
        append(workspace, entry)
        return record_by_id(workspace, entry.id)._replace(duplicate=False, commit=auto_commit(workspace, subject))


def _saved_again(workspace: Workspace, same: Row, entry: Entry) -> Record:
    """Returns the existing entry, with a warning if the new one asked for different fields."""
    unapplied = (
        set(entry.tags) - set(same.entry.tags)
        or entry.importance not in ("normal", same.entry.importance)
        or entry.valid_until not in (0, same.entry.valid_until)
    )
    refs = {ref for ref in entry.refs if not ref.loose}
    if (
        unapplied
        or refs - set(same.entry.refs)
        or plain_home(entry.home) not in (KIND_FILES["note"], plain_home(same.entry.home))
    ):
        workspace.warn(
            f"It stays as it was saved. `amem update {same.entry.id}` changes its kind, tags, importance and so on."
        )
    return records(workspace, [same])[0]._replace(duplicate=True)


def auto_commit(workspace: Workspace, subject: str) -> str | None:
    """Commits if the `auto_commit` setting is on. A failure is only a warning, since the text is already saved."""
    if not workspace.config.flag("auto_commit"):
        return None
    from agent_mem.workspace.transaction import commit_pending

    try:
        return commit_pending(workspace, subject)
    except (AmemError, OSError) as error:
        workspace.warn(f"It is saved, but not committed: {error}")
        return None


def append(workspace: Workspace, entry: Entry) -> None:
    """Adds the entry to the end of its file, which is created if needed. The caller holds the lock."""
    with under_review(workspace, "remember", [] if is_pinned(entry.home) else [entry.id]):
        _append(workspace, entry)


def _append(workspace: Workspace, entry: Entry) -> None:
    store, index = workspace.store, workspace.index
    entry = workspace.with_home_not_full(entry, workspace.branch)
    path = store.writable(workspace.place_for_new(path_for(entry, workspace.branch)))
    known = index.files.get(path)
    if known and known.problem:
        raise AmemError(known.problem)
    if not known or not known.size:
        if store.read(path):
            raise AmemError(f".context/{path} is another file's name in other letters.", "Spell it as it is.")
        for file, content in workspace.branches.missing_files(workspace.now).items():
            disk.replace_file(store.absolute(store.writable(file)), content or b"")
        header = header_for(entry.home)
        data = (header + appended(entry, last_line_of(header), "\n")).encode()
        disk.replace_file(store.absolute(path), data)
        disk.sync_folder(os.path.dirname(store.absolute(path)))
        log_append(store, path, entry.id, data)
        workspace.files_changed([] if known else [path])
        return
    tail = index.tail_of(path)
    addition = appended(entry, last_line_of(tail.decode()), known.newline)
    check_growth(path, known.read_only, known.size_limit, known.characters, known.characters + len(addition))
    data = addition.encode()
    limits.check_size(f".context/{path}", known.size + len(data), limits.FILE_BYTES, "Run `amem compact`.")
    recovery.append(store, path, data)
    log_append(store, path, entry.id, data)
    workspace.has_written = True
    # The entry is saved now. If the index cannot be updated, it catches up at its next use.
    with suppress(sqlite3.DatabaseError, OSError):
        index.note_append(path, tail + data)
        return
    workspace.files_changed()
