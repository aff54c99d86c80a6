"""Parses the hook payloads of Copilot in VS Code, which runs the hooks of Copilot CLI and of Claude Code.

This follows VS Code's documentation and source, and has not been tested against the program.
"""

import os

from agent_mem.clients.events import (
    COMPACTING,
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
    "PreCompact": COMPACTING,
    "Stop": TURN_END,
}
_EDIT_TOOLS = ("create_file", "createFile", "insert_edit_into_file", "replace_string_in_file")


def _is_caller(payload: Payload) -> bool:
    """Copilot CLI sends such a payload only to Claude Code's hooks, and then sets its variable."""
    is_snake_case = payload.get("hook_event_name") in _EVENTS and "timestamp" in payload
    return is_snake_case and "COPILOT_CLI" not in os.environ


def _read(kind: str, payload: Payload) -> Event:
    event, tool, arguments = common_event(kind, payload), payload.get("tool_name"), payload.get("tool_input")
    event = event._replace(session=event.session or text_at(payload, "sessionId"))
    if not isinstance(arguments, dict):
        return event
    path = text_at(arguments, "filePath")
    if tool in ("run_in_terminal", "runInTerminal", "runTerminalCommand"):
        output = text_at(payload, "tool_response")
        failed = True if "Command exited with code" in output[-60:] else None
        return event._replace(command=text_at(arguments, "command"), output=output, failed=failed)
    if path and tool in ("read_file", "readFile"):
        lines = {"start_line": arguments.get("startLine"), "end_line": arguments.get("endLine")}
        return with_file(event, path, arguments | lines, is_edit=False)
    if path and tool in _EDIT_TOOLS:
        return with_file(event, path, {"new_string": text_at(arguments, "newString")}, is_edit=True)
    if tool == "apply_patch":
        from agent_mem.clients.payloads.codex import HOOKS as CODEX

        patched = CODEX.read(kind, payload | {"tool_input": {"command": text_at(arguments, "input")}})
        return patched._replace(session=event.session)
    files = arguments.get("files") or arguments.get("replacements")
    if tool in ("editFiles", "multi_replace_string_in_file") and isinstance(files, list):
        paths = (text_at(file) or text_at(file, "filePath") or text_at(file, "path") for file in files)
        return event._replace(edited=tuple(dict.fromkeys(filter(None, paths))))
    return event


HOOKS = Hooks(_EVENTS, _is_caller, _read, common_reply)
