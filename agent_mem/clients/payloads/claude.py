"""Parses the hook payloads of Claude Code."""

from agent_mem.clients.events import (
    PROMPT,
    START,
    SUBAGENT,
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
    "SubagentStart": SUBAGENT,
    "UserPromptSubmit": PROMPT,
    "PostToolUse": TOOL,
    "PostToolUseFailure": TOOL,
    "Stop": TURN_END,
}


def _read(kind: str, payload: Payload) -> Event:
    event, tool, error = common_event(kind, payload), payload.get("tool_name"), text_at(payload, "error")
    if tool in ("Bash", "PowerShell"):
        output = error or "\n".join(text_at(payload, "tool_response", stream) for stream in ("stdout", "stderr"))
        return event._replace(command=text_at(payload, "tool_input", "command"), output=output, failed=bool(error))
    path = text_at(payload, "tool_input", "file_path") or text_at(payload, "tool_input", "notebook_path")
    if path and not error and tool in ("Read", "Write", "Edit", "MultiEdit", "NotebookEdit"):
        return with_file(event, path, payload["tool_input"], is_edit=tool != "Read")
    return event


HOOKS = Hooks(_EVENTS, lambda payload: True, _read, common_reply)
