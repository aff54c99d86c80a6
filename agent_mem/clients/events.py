"""What happens in an agent, in terms that are the same for all of them."""

from typing import Any, NamedTuple

from agent_mem.model.encoding import without_surrogates

Payload = dict[str, Any]

START, SUBAGENT, COMPACTING, PROMPT, TOOL, TURN_END = "start", "subagent", "compacting", "prompt", "tool", "turn end"


class Event(NamedTuple):
    kind: str
    session: str = ""
    # Set inside a sub-agent, which has a context of its own.
    agent: str = ""
    folder: str = ""
    # At a start: the context is an earlier one, with what we sent it still in it.
    is_resumed: bool = False
    prompt: str = ""
    read: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    command: str = ""
    output: str = ""
    # None where the agent does not say.
    failed: bool | None = None
    # Why a context starts, in the agent's own word.
    source: str = ""


def text_at(value: object, *keys: str) -> str:
    """The text at these nested keys. Payloads change with each release, so anything else is no text."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return without_surrogates(value) if isinstance(value, str) else ""


def common_event(kind: str, payload: Payload) -> Event:
    """From the fields that Claude Code, Codex and Gemini share."""
    session, agent, folder, prompt = (text_at(payload, key) for key in ("session_id", "agent_id", "cwd", "prompt"))
    return Event(
        kind, session, agent, folder, payload.get("source") == "resume", prompt, source=text_at(payload, "source")
    )


def common_reply(event_name: str, text: str) -> Payload:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}


def with_file(event: Event, path: str, *, is_edit: bool) -> Event:
    return event._replace(edited=(path,)) if is_edit else event._replace(read=(path,))
