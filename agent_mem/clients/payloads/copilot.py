"""Parses the hook payloads of GitHub Copilot."""

import json
import os
import time
from contextlib import suppress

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
    text_at,
    with_file,
)

_EVENTS = {
    "sessionStart": START,
    "subagentStart": SUBAGENT,
    "userPromptSubmitted": PROMPT,
    "postToolUse": TOOL,
    "preCompact": COMPACTING,
    "agentStop": TURN_END,
}
_TRANSCRIPT_TAIL_BYTES, _TRANSCRIPT_POLLS = 200_000, 15


def _is_caller(payload: Payload) -> bool:
    """Whether a payload comes from Copilot.

    Copilot also runs Claude Code's hooks, with Claude's field names plus a timestamp. `COPILOT_CLI` alone proves
    nothing, because another agent may have inherited it.
    """
    return "sessionId" in payload or ("timestamp" in payload and "COPILOT_CLI" in os.environ)


def _last_answer(transcript: str) -> str:
    """Returns the turn's last message. Copilot writes its transcript with a delay, so this waits a little for it."""
    for _ in range(_TRANSCRIPT_POLLS if transcript else 0):
        try:
            # In a session's first turn, the file itself may be yet to come.
            message = _last_message(transcript) if os.path.exists(transcript) else {}
        except OSError:
            break
        data = message.get("data")
        if message.get("type") == "assistant.message" and isinstance(data, dict) and not data.get("toolRequests"):
            return text_at(data, "content")
        time.sleep(0.1)
    return ""


def _last_message(transcript: str) -> Payload:
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TRANSCRIPT_TAIL_BYTES))
        for line in reversed(file.read().splitlines()):
            with suppress(ValueError):
                record: Payload = json.loads(line)
                if text_at(record, "type") in ("assistant.message", "user.message"):
                    return record
    return {}


def _read(kind: str, payload: Payload) -> Event:
    # Inside a sub-agent, `sessionId` identifies the sub-agent, so the parent's id is preferred.
    session = text_at(payload, "parentAgentId") or text_at(payload, "sessionId") or text_at(payload, "session_id")
    event = Event(
        kind, session, text_at(payload, "agentId"), text_at(payload, "cwd"), prompt=text_at(payload, "prompt")
    )
    if kind == TURN_END:
        transcript = text_at(payload, "transcriptPath") or text_at(payload, "transcript_path")
        return event._replace(read_answer=lambda: _last_answer(transcript))
    tool = (text_at(payload, "toolName") or text_at(payload, "tool_name")).lower()
    arguments = payload.get("toolArgs") or payload.get("tool_input")
    with suppress(ValueError):
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    if tool in ("bash", "powershell"):
        output = text_at(payload, "toolResult", "textResultForLlm") or text_at(
            payload, "tool_result", "text_result_for_llm"
        )
        _, has_code, code = output[-60:].rpartition("exit code ")
        return event._replace(
            command=text_at(arguments, "command"), output=output, failed=bool(has_code) and code[:1] != "0"
        )
    if tool in ("view", "read", "create", "write", "edit"):
        return with_file(event, text_at(arguments, "path"), arguments, is_edit=tool not in ("view", "read"))
    return event


HOOKS = Hooks(_EVENTS, _is_caller, _read, lambda _, text: {"additionalContext": text})
