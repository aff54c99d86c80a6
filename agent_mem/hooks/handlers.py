"""What amem does for each kind of hook event: what it records, and which reply it gives."""

import os

from agent_mem.clients.events import COMPACTING, PROMPT, START, SUBAGENT, TOOL, TURN_END, Event
from agent_mem.errors import AmemError
from agent_mem.hooks.duplicates import claim_event, release_event
from agent_mem.hooks.replies import SNAPSHOT_DUE, as_subagents_prompt, begins_session, memory_for
from agent_mem.index.hook_state import HookState, hook_state
from agent_mem.model.settings import AUTO_SHARE_SETTING
from agent_mem.ops.learn import reminders
from agent_mem.store.local_files import PERSONAL_OUTBOX
from agent_mem.workspace.runner import recover, run
from agent_mem.workspace.workspace import Workspace


def handle(workspace: Workspace, client: str, event: Event, delivery_id: str, *, reply_is_shown: bool) -> str:
    """Handles one event, and returns the text for the model, if any."""
    # Recovery comes first, because it carries over the hook state of an earlier release.
    recover(workspace)
    with hook_state(workspace.store) as state:
        if event.kind == PROMPT:
            from agent_mem.model.text.slash_commands import as_typed

            event = as_subagents_prompt(state, event._replace(prompt=as_typed(event.prompt)))
        if not claim_event(state, event, delivery_id, workspace.now, reply_is_shown=reply_is_shown):
            return ""
        if event.compaction and state.claim(f"{event.context} (compactions)", [event.compaction]):
            state.restart(event.context, [SNAPSHOT_DUE])
        try:
            return _handle_claimed(workspace, state, client, event, delivery_id, reply_is_shown=reply_is_shown)
        finally:
            release_event(state, event)


def _handle_claimed(
    workspace: Workspace, state: HookState, client: str, event: Event, delivery_id: str, *, reply_is_shown: bool
) -> str:
    if workspace.store.is_personal:
        return _in_project_without_store(workspace, state, client, event) if reply_is_shown else ""
    if event.kind == TOOL:
        from agent_mem.ops.session.capture import capture

        capture(workspace, state, event, delivery_id)
    elif event.kind == TURN_END:
        run(workspace, _end_turn, state, event)
    elif event.kind == COMPACTING:
        # These agents have no event after a compaction, so the snapshot is sent with the next event.
        state.restart(event.context, [SNAPSHOT_DUE])
    if event.kind in (TURN_END, COMPACTING):
        return ""
    if not reply_is_shown:
        run(workspace, _learn_from, state, event)
        return ""
    try:
        return run(workspace, _reply, state, client, event)
    except AmemError:
        if event.kind in (START, SUBAGENT):
            # Retry at the next event, when the store may have been unlocked or repaired.
            state.restart(event.context, [SNAPSHOT_DUE])
        raise


def _in_project_without_store(workspace: Workspace, state: HookState, client: str, event: Event) -> str:
    """Sends the user's own memory, and keeps nothing of a project that they have not set up."""
    if event.kind == TURN_END:
        state.drop_old()
    elif event.kind == COMPACTING:
        state.restart(event.context, [SNAPSHOT_DUE])
    else:
        return run(workspace, memory_for, state, client, event)
    return ""


def _reply(workspace: Workspace, state: HookState, client: str, event: Event) -> str:
    is_automatic = workspace.config.flag(AUTO_SHARE_SETTING)
    if event.kind == START and event.source != "compact" and not event.agent and is_automatic:
        from agent_mem.ops.share.auto import pull_at_start

        pull_at_start(workspace)
    occasion, is_beginning = _learn_from(workspace, state, event), begins_session(state, event)
    parts = [memory_for(workspace, state, client, event)]
    if occasion and reminders.claim_reminder(state, event.session, occasion):
        from agent_mem.views.injected import REMINDERS

        parts.append(REMINDERS[occasion])
    if is_beginning:
        from agent_mem.ops.learn.schedule import handle_due_batch
        from agent_mem.views.injected import BATCH_DUE

        if handle_due_batch(workspace, state) and state.claim(f"{event.session} (batch)", [event.source]):
            parts.append(BATCH_DUE)
    return "\n".join(filter(None, parts))


def _learn_from(workspace: Workspace, state: HookState, event: Event) -> str:
    """Keeps what a prompt or a tool call has to teach. Returns the occasion for a reminder, if there is one."""
    if event.kind == PROMPT:
        from agent_mem.ops.learn.user_messages import keep_message

        if keep_message(workspace, state, event):
            return reminders.REQUEST
        if not event.agent and reminders.has_worked_without_saving(workspace, state, event.session):
            return reminders.NOTHING_SAVED
    elif event.kind == TOOL and workspace.config.flag("hooks.capture"):
        from agent_mem.ops.learn.fixes import track_failures

        if track_failures(workspace, state, event):
            return reminders.FIXED
    return ""


def _end_turn(workspace: Workspace, state: HookState, event: Event) -> None:
    from agent_mem.ops.learn.fixes import explain_fixes
    from agent_mem.ops.learn.schedule import handle_due_batch
    from agent_mem.ops.session.capture import end_turn
    from agent_mem.workspace.inbox import drop_saved, has_inbox

    if os.path.exists(workspace.store.local(PERSONAL_OUTBOX)):
        from agent_mem.workspace.personal.outbox import deliver

        deliver(workspace)
    reminders.count_turn(state, event.session, workspace.now)
    if has_inbox(workspace):
        explain_fixes(workspace, state, event)
        drop_saved(workspace, event.session)
    end_turn(workspace, state)
    if workspace.config.text("learn.with"):
        handle_due_batch(workspace, state)
    if workspace.config.flag(AUTO_SHARE_SETTING):
        from agent_mem.ops.share.auto import push_at_turn_end

        push_at_turn_end(workspace)
