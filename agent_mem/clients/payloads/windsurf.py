"""Parses the hook payloads of Devin Local, the agent of Devin Desktop, which was called Windsurf.

This follows Devin's documentation, and has not been tested against the program.
"""

import os

from agent_mem.clients.events import (
    COMPACTING,
    PROMPT,
    START,
    TOOL,
    TURN_END,
    Event,
    Hooks,
    Payload,
    common_event,
    common_reply,
    text_at,
    with_file,
)

_EVENTS = {
    "SessionStart": START,
    "UserPromptSubmit": PROMPT,
    "PostToolUse": TOOL,
    "PostCompaction": COMPACTING,
    "Stop": TURN_END,
}


def _is_caller(payload: Payload) -> bool:
    """The variable alone proves nothing, because another agent may have inherited it."""
    return "DEVIN_PROJECT_DIR" in os.environ and "transcript_path" not in payload


def _read(kind: str, payload: Payload) -> Event:
    event, tool, arguments = common_event(kind, payload), payload.get("tool_name"), payload.get("tool_input")
    event = event._replace(folder=event.folder or os.environ.get("DEVIN_PROJECT_DIR", ""))
    response = payload.get("tool_response")
    has_failed = isinstance(response, dict) and response.get("success") is False
    if tool == "exec":
        output = "\n".join(filter(None, (text_at(response), text_at(response, "output"), text_at(response, "error"))))
        # `success` may only mean that the command could be started, so without it the output decides.
        return event._replace(command=text_at(arguments, "command"), output=output, failed=has_failed or None)
    path = text_at(arguments, "file_path") or text_at(arguments, "path")
    if path and not has_failed and tool in ("read", "edit", "write"):
        return with_file(event, path, arguments, is_edit=tool != "read")
    return event


HOOKS = Hooks(_EVENTS, _is_caller, _read, common_reply)
