"""Follows Cursor's documentation; it was not run."""

from agent_mem.clients.client import Client, Hooks
from agent_mem.clients.events import COMPACTING, PROMPT, START, TOOL, TURN_END, Event, Payload, text_at, with_file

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
    folder = text_at(payload, "cwd") or text_at(roots[0] if isinstance(roots, list) and roots else "")
    event = Event(kind, text_at(payload, "conversation_id"), "", folder, prompt=text_at(payload, "prompt"))
    tool, error = payload.get("tool_name"), text_at(payload, "error_message")
    if tool == "Shell":
        output = error or text_at(payload, "tool_output")
        return event._replace(
            command=text_at(payload, "tool_input", "command"), output=output, failed=bool(error) or None
        )
    path = text_at(payload, "tool_input", "file_path") or text_at(payload, "tool_input", "path")
    return with_file(event, path, is_edit=tool != "Read") if tool in ("Read", "Write") and not error else event


def _reply(event_name: str, text: str) -> Payload:
    return (
        {"continue": True, "additional_context": text}
        if event_name == "beforeSubmitPrompt"
        else {"additional_context": text}
    )


CLIENT = Client("cursor", "Cursor", Hooks(_EVENTS, lambda payload: "conversation_id" in payload, _read, _reply))
