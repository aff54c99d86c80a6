"""What each kind of event gets. No entry goes to one context twice."""

from zlib import crc32

from agent_mem.clients.events import COMPACTING, PROMPT, START, SUBAGENT, TOOL, TURN_END, Event
from agent_mem.errors import AmemError
from agent_mem.index.hook_state import HookState, hook_state
from agent_mem.ops.session.capture import capture, end_turn
from agent_mem.ops.session.injection import for_prompt, for_tool
from agent_mem.workspace.workspace import Workspace

# With its frame and the JSON around it, under every known cap on injected text.
_SNAPSHOT_BYTES = 8400
# Kept beside the ids that a context has had.
_OWED, _SNAPSHOT = "(snapshot owed)", "(snapshot "


def handle(workspace: Workspace, client: str, event: Event, delivery: str, *, is_heard: bool) -> str:
    """Gives the text for the model, if any."""
    # First, so that the hooks' state from an earlier release is kept.
    workspace.recover()
    with hook_state(workspace.store) as state:
        context = f"{event.session} {event.agent}"
        if event.kind == TOOL:
            capture(workspace, state, event, delivery)
        elif event.kind == TURN_END:
            workspace.run(end_turn, state)
        elif event.kind == COMPACTING:
            # These agents have no event after it, so the snapshot goes with whatever comes next.
            state.restart(context, [_OWED])
        if not is_heard or event.kind in (TURN_END, COMPACTING):
            return ""
        try:
            return workspace.run(_inject, state, client, event, context)
        except AmemError:
            if event.kind in (START, SUBAGENT):
                # The store may be free, or mended, by the next event.
                state.restart(context, [_OWED])
            raise


def _inject(workspace: Workspace, state: HookState, client: str, event: Event, context: str) -> str:
    sent = state.sent_to(context)
    if event.kind in (START, SUBAGENT) or _OWED in sent:
        is_known = event.is_resumed and any(item.startswith(_SNAPSHOT) for item in sent)
        return "" if is_known else _snapshot(workspace, state, client, event, context)
    rows = for_prompt(workspace, event.prompt) if event.kind == PROMPT else for_tool(workspace, event, sent)
    new = state.claim(context, [row.entry.id for row in rows])
    if not new:
        return ""
    from agent_mem.index.uses import count_uses
    from agent_mem.views.injected import notes
    from agent_mem.workspace.lookup import records

    count_uses(workspace.store, new)
    return notes(records(workspace, [row for row in rows if row.entry.id in new]))


def _snapshot(workspace: Workspace, state: HookState, client: str, event: Event, context: str) -> str:
    import re

    from agent_mem.ops.install.sync_rules import pinned_in_rules
    from agent_mem.ops.session.snapshot import snapshot
    from agent_mem.views.injected import framed_snapshot

    result = snapshot(workspace)
    text = framed_snapshot(result, _SNAPSHOT_BYTES, pinned_in_rules(workspace, client))
    ids = re.findall(r"\[([a-z0-9]{4,40})[ \]]", text)
    # One start that is delivered twice has the same snapshot, in the same few seconds, with nothing sent between.
    mark = f"{_SNAPSHOT}{crc32((event.source + text).encode())} "
    with state.alone():
        sent = state.sent_to(context)
        last = max((int(item[len(mark) : -1]) for item in sent if item.startswith(mark)), default=0)
        if workspace.now - last < 3000 and not sent.difference(ids, [f"{mark}{last})"]):
            return ""
        state.restart(context, [f"{mark}{workspace.now})", *ids])
    return text
