"""Queueing what an agent did, and turning the queue into one summary for each session."""

import os
from zlib import crc32

from agent_mem.clients.events import Event
from agent_mem.index.hook_state import HookState
from agent_mem.index.lookups import rows_of_session
from agent_mem.index.scope import ANY_STATE, Scope
from agent_mem.model.entry import FROM_HOOKS
from agent_mem.model.secrets.redaction import masked
from agent_mem.ops.session.activity import Activity, commands_in, edit_of, summary_of
from agent_mem.workspace.workspace import Workspace

_MAX_SUBJECT_LENGTH = 100


def in_project(workspace: Workspace, event: Event, paths: tuple[str, ...]) -> list[str]:
    """Returns the paths that are inside the project but outside the store, relative to the project's root."""
    if not paths:
        return []
    from agent_mem.store.project.files import native_path, path_on_disk, relative_to

    found = []
    for given in paths[:50]:
        path = native_path(given.replace("\0", ""))
        if event.folder:
            path = relative_to(native_path(event.folder), path).lstrip("/") or path
        full = os.path.realpath(os.path.join(workspace.folder, path))
        inside = path_on_disk(workspace.store.project, full)
        if inside not in ("", ".") and not relative_to(workspace.store.root, full):
            found.append(inside)
    return found


def capture(workspace: Workspace, state: HookState, event: Event, delivery: str) -> None:
    """Queues the edits and commands of a tool call for the session's summary, with secrets masked."""
    edits = filter(None, map(edit_of, in_project(workspace, event, event.edited)))
    activities = [*edits, *commands_in(event.command, event.failed)]
    if not activities or not workspace.config.flag("hooks.capture"):
        return
    redacted = [activity._replace(subject=masked(activity.subject)[:_MAX_SUBJECT_LENGTH]) for activity in activities]
    state.enqueue(event.session, f"{delivery} {crc32(event.output.encode())}", redacted)


def end_turn(workspace: Workspace, state: HookState) -> None:
    """Saves the summaries of queued activities, commits what is pending, and refreshes rule files if enabled.

    If a summary cannot be saved now, its activities stay queued for the next turn.
    """
    from agent_mem.store.history.head import read_head
    from agent_mem.store.history.head_cache import pending_paths
    from agent_mem.store.local.append_log import has_logged_appends
    from agent_mem.store.project.tracked import is_tracked

    if workspace.config.flag("hooks.capture"):
        for session, last in state.unsummarised().items():
            # In a tracked store a summary must not be the only change, or `git checkout` would refuse because of it.
            if not is_tracked(workspace.store) or _has_uncommitted_edits(workspace, state, session):
                _save_summary(workspace, session, summary_of([Activity(*event) for event in state.events_of(session)]))
            state.mark_summarised(session, last)
    if has_logged_appends(workspace.store) or pending_paths(workspace.store, read_head(workspace.store)):
        from agent_mem.workspace.transaction import CHECKPOINT, commit_pending

        commit_pending(workspace, "auto: end of a turn", CHECKPOINT)
    state.drop_old()
    if workspace.config.flag("hooks.sync_rules"):
        from agent_mem.ops.install.sync_rules import refresh_rules

        refresh_rules(workspace, lambda: is_tracked(workspace.store) and _would_be_in_gits_way(workspace))


def _has_uncommitted_edits(workspace: Workspace, state: HookState, session: str) -> bool:
    """Whether the session has edited code since its last summary, and git has changes to commit anyway."""
    from agent_mem.store.project.changed_files import uncommitted_files

    return bool(state.first_new_edit(session) and uncommitted_files(workspace.store.project))


def _would_be_in_gits_way(workspace: Workspace) -> bool:
    """Whether a new block would be the only change to commit, or could make two pull requests conflict."""
    from agent_mem.store.project.changed_files import uncommitted_files

    return bool(workspace.own_files_name) or not uncommitted_files(workspace.store.root)


def _save_summary(workspace: Workspace, session: str, text: str) -> None:
    """Creates or updates the session's automatic summary. A summary that the user forgot stays forgotten."""
    from agent_mem.ops.session.end import session_entry
    from agent_mem.workspace.append import append, with_origin
    from agent_mem.workspace.transaction import changing

    session = " ".join(masked(session).split())[:200] or "unnamed"
    with workspace.locked():
        rows = rows_of_session(workspace.index, Scope(workspace.branch, ANY_STATE), session)
        earlier = next((row.entry for row in rows if row.entry.source == FROM_HOOKS), None)
        if not earlier:
            entry = session_entry(workspace, text)._replace(session=session, source=FROM_HOOKS)
            append(workspace, with_origin(workspace, entry))
        elif earlier.text != text and not earlier.forgotten:
            with changing(workspace, "checkpoint") as change:
                change.subject = "auto: end of a turn"
                change.put(earlier.changed(workspace.now, text=text, archived=0))
