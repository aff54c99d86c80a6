"""Lets only one hook handle an event, when an agent runs amem's hooks from several places.

A plugin, the home folder and the project can each have them, and the agent may run them at the same moment.
"""

import os
from contextlib import suppress
from zlib import crc32

from agent_mem.clients.events import PROMPT, START, SUBAGENT, TURN_END, Event
from agent_mem.index.hook_state import HookState
from agent_mem.model import limits

# A hook that was killed never releases its start, so the claim lapses after this long.
_START_MILLISECONDS = 3000


def claim_event(state: HookState, event: Event, delivery_id: str, now: int, *, reply_is_shown: bool) -> bool:
    """Returns False if another hook has taken this event. Call `release_event` after handling it."""
    if not (delivery_id or event.occurrence):
        return event.kind not in (START, SUBAGENT) or not reply_is_shown or _claim_start(state, event, now)
    record = f"{event.context} (handled)"
    # A turn can end again after more work, with the same payload. A hook whose reply is discarded must not take a
    # prompt or a tool call from the hook that can answer it.
    variant = len(state.sent_to(record)) if event.kind == TURN_END else reply_is_shown
    content = (delivery_id, event.occurrence, event.source, event.prompt, event.command, event.output, variant)
    key = f"{event.kind} {crc32(ascii((content, event.read, event.edited, event.lines, event.written)).encode())}"
    if event.kind == TURN_END:
        record = f"{event.context} (ended)"
    elif event.kind == START:
        # A prompt clears its own record, and Copilot can report the first prompt between two hooks of one start.
        record = f"{event.context} (started)"
    is_first = bool(state.claim(record, [key]))
    if is_first and reply_is_shown and event.kind in (PROMPT, TURN_END):
        # The hooks of earlier turns have all finished, so their keys can go.
        state.restart(record, [key])
    return is_first


def release_event(state: HookState, event: Event) -> None:
    """Ends the claim on a start. A hook that comes after this sees the snapshot that was sent."""
    if event.kind in (START, SUBAGENT):
        state.restart(_starting(event), [])


def is_plugin_beside_project_hook() -> bool:
    """Whether this is the hook of Claude Code's plugin, in a project that has amem's start hook too.

    A project with no store has no state to claim an event in, so there the plugin gives way.
    """
    path = os.path.join(os.environ.get("CLAUDE_PROJECT_DIR", "."), ".claude", "settings.json")
    if "CLAUDE_PLUGIN_ROOT" in os.environ and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return b"amem hook claude SessionStart" in file.read(limits.FILE_BYTES)
    return False


def _claim_start(state: HookState, event: Event, now: int) -> bool:
    """Claims a start that has no id, unless another hook is still working on it."""
    with state.alone():
        if any(abs(now - int(since)) < _START_MILLISECONDS for since in state.sent_to(_starting(event))):
            return False
        state.restart(_starting(event), [str(now)])
    return True


def _starting(event: Event) -> str:
    return f"{event.context} (starting {event.source})"
