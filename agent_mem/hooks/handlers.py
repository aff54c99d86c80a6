"""What amem does for each kind of hook event.

A context is the conversation of one agent or sub-agent in one session. No entry is sent twice to the same context.
"""

from zlib import crc32

from agent_mem.clients.events import COMPACTING, PROMPT, START, SUBAGENT, TOOL, TURN_END, Event
from agent_mem.errors import AmemError
from agent_mem.index.hook_state import HookState, hook_state
from agent_mem.index.rows import Row
from agent_mem.ops.session.injection import for_prompt, for_tool
from agent_mem.workspace.runner import recover, run
from agent_mem.workspace.workspace import Workspace

# With its introduction and the JSON around it, a snapshot of this size is under every known cap on injected text.
_SNAPSHOT_BYTES = 8400
# These markers are stored among the ids that were sent to a context. The second is a prefix: the whole marker is
# `(snapshot CHECKSUM TIME)`.
_SNAPSHOT_DUE, _SNAPSHOT_SENT = "(snapshot owed)", "(snapshot "
# The marker `(edited ID)` records that the agent was told of a change to the lines that an entry cites.
_EDIT_NOTICE = "(edited "
# In place of a sub-agent's name, this marks the record of what a session's rule files held.
_RULES = "(rules)"
_DUPLICATE_START_MILLISECONDS = 3000


def handle(workspace: Workspace, client: str, event: Event, delivery_id: str, *, reply_is_shown: bool) -> str:
    """Handles one event, and returns the text for the model, if any."""
    # Recovery comes first, because it carries over the hook state of an earlier release.
    recover(workspace)
    with hook_state(workspace.store) as state:
        context = f"{event.session} {event.agent}"
        if event.kind == TOOL:
            from agent_mem.ops.session.capture import capture

            capture(workspace, state, event, delivery_id)
        elif event.kind == TURN_END:
            from agent_mem.ops.session.capture import end_turn

            run(workspace, end_turn, state)
        elif event.kind == COMPACTING:
            # These agents have no event after a compaction, so the snapshot is sent with the next event.
            state.restart(context, [_SNAPSHOT_DUE])
        if not reply_is_shown or event.kind in (TURN_END, COMPACTING):
            return ""
        try:
            return run(workspace, _inject, state, client, event, context)
        except AmemError:
            if event.kind in (START, SUBAGENT):
                # Retry at the next event, when the store may have been unlocked or repaired.
                state.restart(context, [_SNAPSHOT_DUE])
            raise


def _inject(workspace: Workspace, state: HookState, client: str, event: Event, context: str) -> str:
    """Returns the text to add to the context: the snapshot if it is due, or else the entries relevant to the event."""
    sent = state.sent_to(context)
    if event.kind in (START, SUBAGENT) or _SNAPSHOT_DUE in sent:
        has_snapshot = event.is_resumed and any(item.startswith(_SNAPSHOT_SENT) for item in sent)
        loaded = _loaded_from_rules(workspace, state, client, event)
        if not has_snapshot:
            return _snapshot(workspace, state, client, loaded, event, context)
        state.claim(context, loaded)
        return ""
    if event.kind == PROMPT:
        rows, outdated = for_prompt(workspace, event.prompt, sent), list[Row]()
    else:
        rows, outdated = for_tool(workspace, event, sent)
    notices = {f"{_EDIT_NOTICE}{row.entry.id})": row.entry.id for row in outdated}
    # If two hooks run at once, only the one that claims an entry sends it.
    claimed = state.claim(context, [*(row.entry.id for row in rows), *notices])
    if not claimed:
        return ""
    from agent_mem.index.uses import count_uses
    from agent_mem.views.injected import edit_notice, notes
    from agent_mem.workspace.lookup import records

    parts = []
    if rows := [row for row in rows if row.entry.id in claimed]:
        count_uses(workspace.store, [row.entry.id for row in rows])
        parts.append(notes(records(workspace, rows)))
    if ids := [entry_id for marker, entry_id in notices.items() if marker in claimed]:
        parts.append(edit_notice(ids))
    return "\n".join(parts)


def _loaded_from_rules(workspace: Workspace, state: HookState, client: str, event: Event) -> list[str]:
    """Returns the pinned paths and the ids that the client has from its rule files.

    A client loads those when a session starts, and may not see what `sync` writes later. So what they held then is
    recorded, and a later context counts only on what they held then and still hold now.
    """
    from agent_mem.clients import client_named
    from agent_mem.ops.install.loaded_rules import held_in_rules

    held = {f"{name} {checksum}": name for name, checksum in held_in_rules(workspace, client).items()}
    record = f"{event.session} {_RULES}"
    if event.kind == START and event.source not in client_named(client).rules.kept_on:
        state.restart(record, held)
    return [held[item] for item in sorted(state.sent_to(record) & held.keys())]


def _snapshot(
    workspace: Workspace, state: HookState, client: str, loaded: list[str], event: Event, context: str
) -> str:
    """Returns the snapshot and records its entries as sent, or returns nothing if this event is a duplicate."""
    from agent_mem.index.lookups import ids_in_files
    from agent_mem.ops.install.loaded_rules import retired_in_rules
    from agent_mem.ops.session.snapshot import briefing
    from agent_mem.store.identity import current_identity
    from agent_mem.views.injected import framed_snapshot

    loaded_files = [name for name in loaded if "/" in name]
    loaded_ids = [name for name in loaded if "/" not in name]
    result = briefing(workspace, loaded_files, loaded_ids)
    reader = current_identity(workspace.store).name
    fitted = framed_snapshot(result, _SNAPSHOT_BYTES, reader, retired_in_rules(workspace, client))
    ids = [*fitted.entry_ids, *loaded_ids, *ids_in_files(workspace.index, [*fitted.pinned_paths, *loaded_files])]
    marker_prefix = f"{_SNAPSHOT_SENT}{crc32((event.source + fitted.text).encode())} "
    with state.alone():
        sent = state.sent_to(context)
        last_sent = max(
            (int(item[len(marker_prefix) : -1]) for item in sent if item.startswith(marker_prefix)), default=0
        )
        # The event is a duplicate if the same snapshot was sent seconds ago, and nothing else was sent since.
        is_recent = workspace.now - last_sent < _DUPLICATE_START_MILLISECONDS
        if is_recent and sent <= {*ids, f"{marker_prefix}{last_sent})"}:
            return ""
        state.restart(context, [f"{marker_prefix}{workspace.now})", *ids])
    return fitted.text
