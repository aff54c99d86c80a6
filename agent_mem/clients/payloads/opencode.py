"""Parses the payloads that amem's plugin for OpenCode sends. The plugin is `skill_assets/opencode/amem.js`."""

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
from agent_mem.clients.payloads import hooks_of

_EVENTS = {
    "SessionStart": START,
    "SubagentStart": SUBAGENT,
    "PostCompact": COMPACTING,
    "UserPromptSubmit": PROMPT,
    "PostToolUse": TOOL,
    "Stop": TURN_END,
}


def _read(kind: str, payload: Payload) -> Event:
    event, tool, arguments = common_event(kind, payload), payload.get("tool_name"), payload.get("tool_input")
    if tool == "bash":
        response = payload.get("tool_response")
        # A command that was stopped has no exit code.
        code = response.get("exit") if isinstance(response, dict) else None
        failed = code != 0 if isinstance(code, int) else None
        return event._replace(command=text_at(arguments, "command"), output=text_at(response, "output"), failed=failed)
    if tool == "apply_patch":
        # OpenAI's models get this tool instead of `edit` and `write`. Its patches are in Codex's format.
        return hooks_of("codex").read(kind, payload | {"tool_input": {"command": text_at(arguments, "patchText")}})
    path = text_at(arguments, "filePath")
    if path and tool == "read":
        return with_file(event, path, arguments, is_edit=False)
    if path and tool in ("write", "edit"):
        return with_file(event, path, {"new_string": text_at(arguments, "newString")}, is_edit=True)
    return event


# The plugin always names its client, so a payload never has to be recognised.
HOOKS = Hooks(_EVENTS, lambda payload: False, _read, common_reply)
