"""Parses the hook payloads of Cursor.

This follows Cursor's documentation, and has not been tested against the program.
"""

from agent_mem.clients.events import (
    COMPACTING,
    PROMPT,
    START,
    TOOL,
    TURN_END,
    Event,
    Hooks,
    Payload,
    native_root,
    text_at,
    with_file,
)

_EVENTS = {
    "sessionStart": START,
    "beforeSubmitPrompt": PROMPT,
    "postToolUse": TOOL,
    "postToolUseFailure": TOOL,
    "preCompact": COMPACTING,
    "stop": TURN_END,
}


def _read(kind: str, payload: Payload) -> Event:
    roots = payload.get("workspace_roots")
    folder = native_root(payload.get("cwd") or (roots[0] if isinstance(roots, list) and roots else ""))
    event = Event(kind, text_at(payload, "conversation_id"), "", folder, prompt=text_at(payload, "prompt"))
    tool, error = payload.get("tool_name"), text_at(payload, "error_message")
    if tool == "Shell":
        output = error or text_at(payload, "tool_output")
        failed = True if error else None
        return event._replace(command=text_at(payload, "tool_input", "command"), output=output, failed=failed)
    path = native_root(text_at(payload, "tool_input", "file_path") or text_at(payload, "tool_input", "path"))
    if tool in ("Read", "Write") and not error:
        return with_file(event, path, payload.get("tool_input"), is_edit=tool != "Read")
    return event


def _reply(event_name: str, text: str) -> Payload:
    if event_name == "beforeSubmitPrompt":
        return {"continue": True, "additional_context": text}
    return {"additional_context": text}


HOOKS = Hooks(_EVENTS, lambda payload: "conversation_id" in payload, _read, _reply)
