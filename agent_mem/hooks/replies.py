"""The memory that a hook adds to a context, which is the conversation of one agent or sub-agent in one session.

Nothing is sent twice to the same context.
"""

import os
import re
from zlib import crc32

from agent_mem.clients.events import PROMPT, START, SUBAGENT, Event
from agent_mem.hooks.deliveries import AT_START, COMPACTION, RULES, record_delivery
from agent_mem.index.hook_state import HookState
from agent_mem.index.rows import Row
from agent_mem.model.entry import Entry
from agent_mem.ops.session import injection
from agent_mem.workspace.workspace import Workspace

# These markers are stored among the ids that were sent to a context. The second is a prefix: the whole marker is
# `(snapshot CHECKSUM TIME)`.
SNAPSHOT_DUE, _SNAPSHOT_SENT = "(snapshot owed)", "(snapshot "
# This marker says that the snapshot which is due is a session's first, and not one after a compaction.
_IS_FIRST = "(first)"
# The marker `(edited ID)` records that the agent was told of a change to the lines that an entry cites.
_EDIT_NOTICE = "(edited "
# In place of a sub-agent's name, these mark the records of what a session's rule files held, and of the handoffs that
# it took up.
_RULES, _HANDOFFS = "(rules)", "(handoffs)"
_DUPLICATE_START_MILLISECONDS = 3000
# Each note takes at most `_NOTE_BYTES` of a reply, with its label.
_REPLY_BYTES, _NOTE_BYTES = 8100, 900
# A snapshot's introduction and title need this much.
_MIN_SNAPSHOT_BYTES = 300
# These agents have no event for the start of a sub-agent, which gets the snapshot with its first tool call.
_NO_SUBAGENT_EVENT = ("gemini",)
# These agents run the hooks of a start and of its first prompt at once. A resumed session keeps all that it was sent,
# except the start hook's text.
_NOTES_OUTLAST_START = ("copilot",)
# These agents take a reply that is long enough for a snapshot and notes together.
_LONG_REPLIES = ("gemini", "copilot")


def memory_for(workspace: Workspace, state: HookState, client: str, event: Event) -> str:
    """Returns the snapshot if it is due, or else what is relevant to the event."""
    sent = state.sent_to(event.context)
    if event.kind in (START, SUBAGENT):
        text = _start_context(workspace, state, client, event, sent)
        if event.kind == SUBAGENT and event.agent:
            state.claim(_parent_of(event.agent), [f"{len(text)} {crc32(text.encode())} {event.session}"])
        return text
    is_new_subagent = event.agent and not sent and client in _NO_SUBAGENT_EVENT
    if SNAPSHOT_DUE not in sent and not is_new_subagent:
        return _relevant(workspace, state, client, event, sent)
    snapshot = _start_context(workspace, state, client, event, sent)
    if snapshot and client not in _LONG_REPLIES:
        return snapshot
    return f"{snapshot}\n{_relevant(workspace, state, client, event, state.sent_to(event.context))}".strip()


def begins_session(state: HookState, event: Event) -> bool:
    """Whether the reply to this event is the first that a new session gets."""
    if event.answers_at_prompt:
        return event.kind == PROMPT and _IS_FIRST in state.sent_to(event.context)
    return event.kind == START and not event.is_resumed and event.source != "compact"


def as_subagents_prompt(state: HookState, event: Event) -> Event:
    """Returns a prompt event as a sub-agent's, if its session is one that started as a sub-agent.

    Copilot reports such a prompt as if a user had typed it in a new session, with our snapshot in front.
    """
    for record in state.sent_to(_parent_of(event.session)):
        length, checksum, parent = record.split(" ", 2)
        has_snapshot = crc32(event.prompt[: int(length)].encode()) == int(checksum)
        prompt = event.prompt[int(length) :] if has_snapshot else event.prompt
        return event._replace(session=parent, agent=event.session, prompt=prompt)
    return event


def _parent_of(agent: str) -> str:
    """Returns the name of the record that has a sub-agent's session, and the length and checksum of its snapshot."""
    return f"{agent} (parent)"


def _start_context(workspace: Workspace, state: HookState, client: str, event: Event, sent: set[str]) -> str:
    """Returns the snapshot for a context that is new or was compacted, unless it has one or must get it later."""
    from agent_mem.clients import client_named
    from agent_mem.ops.install.loaded_rules import loaded_blocks

    rules = client_named(client).rules
    blocks = loaded_blocks(workspace, rules)
    loaded = _loaded_from_rules(workspace, state, event, blocks, are_reloaded=event.source not in rules.kept_on)
    if event.is_resumed and _has_snapshot(sent):
        state.claim(event.context, loaded)
        return ""
    record_delivery(workspace, state, client, event, loaded, reason=RULES)
    if not workspace.config.number("hooks.snapshot_bytes"):
        state.restart(event.context, loaded)
        return ""
    if event.kind == START and event.answers_at_prompt:
        # The index is brought up to date now, because the prompt hook has less time.
        _ = workspace.index
        state.restart(event.context, [SNAPSHOT_DUE] if event.is_resumed else [SNAPSHOT_DUE, _IS_FIRST])
        return ""
    if event.kind != START or client not in _NOTES_OUTLAST_START:
        return _snapshot(workspace, state, client, event, blocks, loaded, sent)[0]
    record = f"{event.context} (from the start)"
    kept = sent - state.sent_to(record) - {SNAPSHOT_DUE}
    if _has_snapshot(kept):
        return ""
    text, added = _snapshot(workspace, state, client, event, blocks, [*loaded, *kept], sent)
    if added:
        state.restart(record, added)
    return text


def _has_snapshot(sent: set[str]) -> bool:
    return any(item.startswith(_SNAPSHOT_SENT) for item in sent)


def _relevant(workspace: Workspace, state: HookState, client: str, event: Event, sent: set[str]) -> str:
    most = workspace.config.number("hooks.max_notes")
    if "amem" in event.command:
        # The agent knows what it has just saved.
        sent |= {*state.claim(event.context, re.findall(r"(?m)^(?:REMEMBERED|LESSON)\b.* id:(\w+)", event.output))}
    handoff = _handoff_for_prompt(workspace, state, client, event) if event.kind == PROMPT and most else ""
    if handoff:
        sent, most = state.sent_to(event.context), min(most, (_REPLY_BYTES - len(handoff.encode())) // _NOTE_BYTES)
    if event.kind == PROMPT:
        items = injection.unconfirmed_for_prompt(workspace, event, sent)[:most]
        rows, outdated = injection.for_prompt(workspace, event.prompt, sent, most - len(items)), list[Row]()
    else:
        rows, outdated, items = injection.for_tool(workspace, event, sent, most)
    notices = {f"{_EDIT_NOTICE}{row.entry.id})": row.entry.id for row in outdated}
    # If two hooks run at once, only the one that claims an entry sends it.
    claimed = state.claim(event.context, [*(row.entry.id for row in rows), *(item.id for item in items), *notices])
    if not claimed:
        return handoff
    from agent_mem.index.uses import count_uses
    from agent_mem.views.injected import edit_notice, notes
    from agent_mem.workspace.lookup import records

    parts = [handoff] if handoff else []
    rows, items = [row for row in rows if row.entry.id in claimed], [item for item in items if item.id in claimed]
    if rows:
        count_uses(workspace.store, [row.entry.id for row in rows])
    if rows or items:
        entries = records(workspace, rows)
        parts.append(notes(entries, items))
        names = [*(entry.id for entry in entries), *(item.id for item in items)]
        record_delivery(workspace, state, client, event, names, entries)
    if ids := [entry_id for marker, entry_id in notices.items() if marker in claimed]:
        parts.append(edit_notice(ids))
    return "\n".join(parts)


def _whole_marker(entry_id: str, text: str) -> str:
    """Returns the marker which records that a context has this version of a handoff, and not just its start."""
    return f"(whole {entry_id} {crc32(text.encode())})"


def _handoff_for_prompt(workspace: Workspace, state: HookState, client: str, event: Event) -> str:
    from agent_mem.ops.session.open_handoffs import handoff_for_prompt

    row = handoff_for_prompt(workspace, event.prompt)
    if not row:
        return ""
    from agent_mem.views.injected import whole_handoff
    from agent_mem.workspace.lookup import records

    state.claim(f"{event.session} {_HANDOFFS}", [row.entry.id])
    marker = _whole_marker(row.entry.id, row.entry.text)
    is_new = marker in state.claim(event.context, [marker, row.entry.id])
    # The context that wrote a handoff has it already.
    is_own = row.entry.session == event.session and not event.agent
    if is_own or not is_new:
        return ""
    (handoff,) = records(workspace, [row])
    record_delivery(workspace, state, client, event, [handoff.id], [handoff])
    return whole_handoff(handoff)


def _loaded_from_rules(
    workspace: Workspace, state: HookState, event: Event, blocks: list[str], *, are_reloaded: bool
) -> list[str]:
    """Returns the pinned paths and the ids that the client has from its rule files.

    A client loads those when a session starts, and may not see what `sync` writes later. So what they held then is
    recorded, and a later context counts only on what they held then and still hold now.
    """
    from agent_mem.ops.install.loaded_rules import held_in_rules

    held = {f"{name} {checksum}": name for name, checksum in held_in_rules(workspace, blocks).items()}
    record = f"{event.session} {_RULES}"
    if event.kind == START and are_reloaded:
        state.restart(record, held)
    return [held[item] for item in sorted(state.sent_to(record) & held.keys())]


def _is_fresh(event: Event, sent: set[str]) -> bool:
    """Whether the snapshot that is due begins a context, and does not follow a compaction."""
    is_start = event.kind in (START, SUBAGENT) and event.source != "compact" and SNAPSHOT_DUE not in sent
    return is_start or _IS_FIRST in sent or bool(event.agent and not sent)


def _own_work(workspace: Workspace, state: HookState, event: Event, budget: int) -> tuple[str, list[Entry]]:
    """After a compaction, returns the text of the session's own requests and handoff, and that handoff's entry."""
    if event.agent or _is_fresh(event, state.sent_to(event.context)):
        return "", []
    from agent_mem.ops.learn.user_messages import requests_of
    from agent_mem.ops.session.open_handoffs import handoff_of_session
    from agent_mem.views.injected import own_requests, whole_handoff
    from agent_mem.workspace.lookup import records

    requests = own_requests(requests_of(workspace, state, event.session), budget // 4)
    row = handoff_of_session(workspace, event.session, state.sent_to(f"{event.session} {_HANDOFFS}"))
    if not row:
        return requests, []
    handoff = whole_handoff(records(workspace, [row])[0], budget // 2)
    return f"{requests}\n{handoff}".strip(), [row.entry]


def _missing_usage(workspace: Workspace, blocks: list[str], room: int) -> str:
    """Returns the rule block's usage text, if the client's way of installing gave it no block and there is room."""
    from agent_mem.model.agent_files.rule_text import is_full, usage

    if any(map(is_full, blocks)) or room < len(usage().encode()) + _MIN_SNAPSHOT_BYTES:
        return ""
    from agent_mem.ops.install.local_mode import is_installed_globally, is_installed_locally

    # Claude Code sets this variable for the hooks of a plugin.
    is_for_every_project = "CLAUDE_PLUGIN_ROOT" in os.environ or is_installed_globally()
    is_needed = is_for_every_project or is_installed_locally(workspace.store)
    return usage() if is_needed and not workspace.store.is_personal else ""


def _snapshot(
    workspace: Workspace,
    state: HookState,
    client: str,
    event: Event,
    blocks: list[str],
    loaded: list[str],
    sent_before: set[str],
) -> tuple[str, set[str]]:
    """Returns the snapshot and what it newly records as sent, or nothing if another hook has just sent one.

    `sent_before` is what the context had when this hook began.
    """
    from agent_mem.index.lookups import ids_in_files
    from agent_mem.ops.install.loaded_rules import retired_in_rules, set_aside_in_rules
    from agent_mem.ops.session.snapshot import briefing
    from agent_mem.store.identity import current_identity
    from agent_mem.views.injected import framed_snapshot, set_aside_rules, withdrawn_rules

    budget = workspace.config.number("hooks.snapshot_bytes")
    own_work, own_handoffs = _own_work(workspace, state, event, budget)
    loaded_files = [name for name in loaded if "/" in name]
    known_ids = [name for name in loaded if "/" not in name] + [entry.id for entry in own_handoffs]
    result = briefing(workspace, loaded_files, known_ids, except_session="" if event.agent else event.session)
    additions = [
        withdrawn_rules(retired_in_rules(workspace, blocks)),
        set_aside_rules(set_aside_in_rules(workspace, blocks)),
        own_work,
    ]
    if usage := _missing_usage(workspace, blocks, budget - len("\n".join(additions).encode())):
        additions.append(usage)
    fitted = framed_snapshot(result, budget, current_identity(workspace.store).name, additions)
    ids = [
        *fitted.entry_ids,
        *known_ids,
        *(_whole_marker(entry.id, entry.text) for entry in own_handoffs),
        *ids_in_files(workspace.index, [*fitted.pinned_paths, *loaded_files]),
    ]
    ids += [
        _whole_marker(handoff.id, handoff.text)
        for handoff in result.handoffs.entries
        if f"{handoff.title}: {' '.join(handoff.text.split())} [{handoff.id}" in fitted.text
    ]
    marker_prefix = f"{_SNAPSHOT_SENT}{crc32((event.source + fitted.text).encode())} "
    with state.alone():
        sent = state.sent_to(event.context)
        last_sent = max(
            (int(item[len(marker_prefix) : -1]) for item in sent if item.startswith(marker_prefix)), default=0
        )
        # The event is a duplicate if the same snapshot was sent seconds ago, and nothing else was sent since.
        is_recent = workspace.now - last_sent < _DUPLICATE_START_MILLISECONDS
        if is_recent and sent <= {*ids, f"{marker_prefix}{last_sent})"}:
            return "", set()
        meanwhile = sent - sent_before - {SNAPSHOT_DUE}
        if _has_snapshot(meanwhile):
            return "", set()
        added = {f"{marker_prefix}{workspace.now})", *ids} - set(loaded)
        is_outdated = not meanwhile.isdisjoint(added)
        if not is_outdated:
            state.restart(event.context, [*added, *ids, *meanwhile])
    if is_outdated:
        # Another hook has sent some of these entries since we began, so the snapshot is made again without them.
        return _snapshot(workspace, state, client, event, blocks, [*loaded, *meanwhile], sent)
    items = [*fitted.pinned_paths, *fitted.entry_ids, *(entry.id for entry in own_handoffs)]
    reason = AT_START if _is_fresh(event, sent) else COMPACTION
    record_delivery(workspace, state, client, event, items, result.entries, reason)
    # In a project with no store, an empty snapshot would only make the agent think that it has one.
    return "" if workspace.store.is_personal and "\n" not in fitted.text else fitted.text, added
