"""Parses the hook payloads of Codex."""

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
)

_EVENTS = {
    "SessionStart": START,
    "SubagentStart": SUBAGENT,
    "UserPromptSubmit": PROMPT,
    "PostToolUse": TOOL,
    "Stop": TURN_END,
}
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def _is_caller(payload: Payload) -> bool:
    return "turn_id" in payload or "rollout-" in text_at(payload, "transcript_path")


def _hunks_after(patch: str) -> tuple[str, ...]:
    """Returns the text of each hunk as it reads once the patch is applied."""
    hunks: list[list[str]] = [[]]
    for line in patch.split("\n"):
        if line.startswith(("@@", "***")):
            hunks.append([])
        elif not line.startswith("-"):
            hunks[-1].append(line[1:])
    return tuple(filter(str.strip, map("\n".join, hunks)))


def _read(kind: str, payload: Payload) -> Event:
    event, command = common_event(kind, payload), text_at(payload, "tool_input", "command")
    if payload.get("tool_name") == "apply_patch":
        headers = (line for line in command.split("\n") if line.startswith(_PATCH_HEADERS))
        edited = tuple(line.partition(": ")[2].strip() for line in headers)
        return event._replace(edited=edited, written=_hunks_after(command))
    if payload.get("tool_name") == "Bash":
        # The payload has no exit code.
        return event._replace(command=command, output=text_at(payload, "tool_response"))
    return event


HOOKS = Hooks(_EVENTS, _is_caller, _read, common_reply)
