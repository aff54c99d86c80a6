"""Moves an entry between the project's store and the personal one, or makes a personal entry global or private."""

from agent_mem.errors import AmemError
from agent_mem.model.entry import Entry, differences
from agent_mem.model.ids import is_derived
from agent_mem.model.locations import KIND_FILES, category_of, plain_home
from agent_mem.model.secrets.purge_text import Erasure
from agent_mem.model.standing import is_in_force
from agent_mem.ops.install.sync_rules import refresh_rules
from agent_mem.ops.revise.purge import erase_from_files
from agent_mem.ops.save.personal import placed, save_later
from agent_mem.store import recovery
from agent_mem.store.history.repository import History
from agent_mem.store.history.rewriting import Rewrite
from agent_mem.store.local.sharing_state import sharing_state
from agent_mem.store.local_files import MOVING
from agent_mem.store.personal import has_personal_store
from agent_mem.store.project.shared_files import was_committed
from agent_mem.store.project.tracked import is_tracked
from agent_mem.store.team_hint import RULE_FILES
from agent_mem.workspace.append import unused_id, with_origin
from agent_mem.workspace.lookup import entry_in, record_by_id
from agent_mem.workspace.personal.opening import personal_workspace
from agent_mem.workspace.personal.outbox import why_not_writable
from agent_mem.workspace.records import Record
from agent_mem.workspace.transaction import changing
from agent_mem.workspace.workspace import Workspace


def make_personal(workspace: Workspace, holder: Workspace, entry: Entry, *, is_private: bool) -> Record:
    """Moves an entry of `holder` to its place in the personal store. It is saved there before it leaves the project."""
    personal = personal_workspace(workspace)
    home = plain_home(entry.home) if entry.home.startswith("memory/") else KIND_FILES[category_of(entry.kind)]
    moved = placed(workspace, entry._replace(home=home), is_private=is_private)
    if any(not ref.loose for ref in entry.refs) and not is_private:
        workspace.warn("A global entry cites no project's code, so its refs are dropped.")
    if holder is personal:
        record = _put(personal, moved)
        # A move that was cut short may have left the entry in a rule file.
        refresh_rules(workspace)
        return record._replace(was_shared=False)
    cause = why_not_writable(personal)
    record = save_later(workspace, _without_past(moved), cause) if cause else _put(personal, _without_past(moved))
    was_shared = _has_left_this_clone(workspace, entry.id)
    if was_shared:
        _forget(workspace, entry.id)
    else:
        _erase(workspace, entry.id)
        if was_committed(workspace.store.project, RULE_FILES, f"[{entry.id}"):
            workspace.warn(
                "A rule file with this entry was committed to the project, so others may still have the text."
            )
    refresh_rules(workspace)
    return record._replace(was_shared=was_shared)


def make_shared(workspace: Workspace, entry: Entry) -> Record:
    """Moves a personal entry to the project's store."""
    if workspace.store.is_personal:
        raise AmemError("There is no project's store to share it in.", "Run this in a project, without --global.")
    # The branch and commit may be another project's.
    here = with_origin(workspace, entry)
    moved = _without_past(entry)._replace(
        id=unused_id(workspace) if entry.id in workspace.store.purged_ids() else entry.id,
        home=plain_home(entry.home),
        code_branch=here.code_branch,
        code_commit=here.code_commit,
    )
    record = _put(workspace, moved)
    _forget(personal_workspace(workspace), entry.id)
    return record._replace(was_shared=False)


def forget_personal_copy(workspace: Workspace, entry_id: str) -> None:
    """Finishes a move to the project's store that was cut short, and so left the entry in force in both stores."""
    if not has_personal_store():
        return
    personal = personal_workspace(workspace)
    copies = (entry_in(holder, holder.branch, entry_id) for holder in (personal, workspace))
    if all(entry and is_in_force(entry) for entry in copies):
        _forget(personal, entry_id)


def _without_past(entry: Entry) -> Entry:
    """Returns the entry without what refers to its old store, and without the notes that were withdrawn there."""
    return entry._replace(stamps=(), supersedes="", archived=0, notes=entry.active_notes, withdrawn=())


def _put(workspace: Workspace, entry: Entry) -> Record:
    with changing(workspace, "update") as change:
        change.subject = f"update: moved {entry.id} here"
        change.trailers["Moved"] = "here"
        # An earlier copy needs stamps for the new values, or a merge would bring the old ones back.
        if earlier := entry_in(workspace, workspace.branch, entry.id):
            entry = earlier.changed(workspace.now, **differences(earlier, entry)).with_notes(*entry.notes)
        change.put(entry)
    return record_by_id(workspace, entry.id)._replace(commit=change.commit or None)


def _forget(workspace: Workspace, entry_id: str) -> None:
    with changing(workspace, "forget") as change:
        change.subject = f"forget: moved {entry_id} away"
        change.trailers["Moved"] = "away"
        if entry := entry_in(workspace, workspace.branch, entry_id):
            change.put(entry.changed(workspace.now, forgotten=workspace.now))


def _has_left_this_clone(workspace: Workspace, entry_id: str) -> bool:
    """Whether the entry is on the remote, in the project's git history or in the graph."""
    store = workspace.store
    if workspace.config.uses_graph:
        return True
    if is_tracked(store):
        from agent_mem.store.project.tracking import has_git, lines_written_since

        return is_derived(entry_id) or not has_git() or f"id:{entry_id}" in lines_written_since(store, 0)
    seen, erasure = sharing_state(store).seen, Erasure([entry_id])
    with History(store) as history:
        if not history.has(seen):
            return bool(seen)
        contents = ((path, history.blob(blob) or b"") for path, blob in history.files(seen).items())
        return any(erasure.from_file(path, data, thorough=is_derived(entry_id)) != data for path, data in contents)


def _erase(workspace: Workspace, entry_id: str) -> None:
    """Erases an entry that nobody else has from the files and the history, or the next push would send it."""
    erasure, thorough = Erasure([entry_id]), is_derived(entry_id)
    with workspace.locked():
        # An id in this note lets `finish_move` erase the history if this is cut short.
        workspace.store.save_sealed(MOVING, {"id": entry_id})
        with changing(workspace, "purge") as change:
            change.subject = f"purge: moved {entry_id} away"
            change.trailers["Moved"] = "away"
            change.keeps_file_rules = change.names_entries = False
            erase_from_files(change, erasure, thorough)
        with History(workspace.store) as history:
            Rewrite(history, erasure, thorough=thorough, dry_run=False).finish()
        recovery.end(workspace.store, "move")


def finish_move(workspace: Workspace) -> None:
    """Finishes erasing an entry whose move to the personal store was cut short.

    Call this before anything is sent, and before another move, which would replace or contradict the note.
    """
    if entry_id := workspace.store.load_sealed(MOVING).get("id"):
        _erase(workspace, entry_id)
