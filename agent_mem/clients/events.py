"""Hook events in a form that is the same for every agent, and helpers for parsing payloads into it."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from agent_mem.model.encoding import without_surrogates

Payload = dict[str, Any]

START, SUBAGENT, COMPACTING, PROMPT, TOOL, TURN_END = "start", "subagent", "compacting", "prompt", "tool", "turn end"
# A payload that turns out to need no handling gets this kind.
IGNORED = "ignored"
# This is a line number past the end of any file.
END_OF_FILE = 10**9


class Event(NamedTuple):
    kind: str
    session: str = ""
    # This is set only inside a sub-agent, which has a context of its own.
    agent: str = ""
    folder: str = ""
    # A start event sets this if it resumes an earlier context, which still has the text that we sent.
    is_resumed: bool = False
    prompt: str = ""
    read: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    command: str = ""
    output: str = ""
    # This is None if the agent does not report whether the command failed.
    failed: bool | None = None
    # This is the agent's own word for why a context starts, such as "resume".
    source: str = ""
    # These are the first and last line that were read, or None for the whole file.
    lines: tuple[int, int] | None = None
    # These are the passages that an edit left in the file. There are none if it wrote the whole file, or only deleted.
    written: tuple[str, ...] = ()
    # This returns the turn's last message. It is seldom needed, and some agents have it only in their transcript.
    read_answer: Callable[[], str] = str
    # This tells the event from another with the same content, such as a repeated prompt, if the agent gives an id.
    occurrence: str = ""
    # This identifies the last compaction, for an agent that reports one only in its transcript.
    compaction: str = ""
    # The snapshot goes with the first prompt, and not with the start.
    answers_at_prompt: bool = False

    @property
    def context(self) -> str:
        """The name of the conversation in which the event happened."""
        return f"{self.session} {self.agent}"


class Hooks(NamedTuple):
    """How to parse an agent's hook payloads, and how to reply to them."""

    # This maps the agent's name for each event that we handle to our kind of event.
    events: Mapping[str, str]
    # This checks whether a payload comes from this agent. Some agents run hooks that were installed for another.
    is_caller: Callable[[Payload], bool]
    # This parses a payload, given our kind of event.
    read: Callable[[str, Payload], Event]
    # This builds the reply, given the agent's name for the event and the text for the model.
    reply: Callable[[str, str], Payload]


def text_at(value: object, *keys: str) -> str:
    """Returns the string under these nested keys, or "" for anything else, since payloads change between releases."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return without_surrogates(value) if isinstance(value, str) else ""


def native_root(root: object) -> str:
    """Returns one of Cursor's folders as a path. On Windows it sends `/c:/project`."""
    path = text_at(root)
    return path[1:] if os.name == "nt" and path[:1] == "/" and path[2:3] == ":" else path


def common_event(kind: str, payload: Payload) -> Event:
    """Builds an event from the fields that Claude Code, Codex and Gemini share."""
    session, agent, folder, prompt = (text_at(payload, key) for key in ("session_id", "agent_id", "cwd", "prompt"))
    source, answer = text_at(payload, "source"), text_at(payload, "last_assistant_message")
    answer = answer or text_at(payload, "prompt_response")
    event = Event(kind, session, agent, folder, source == "resume", prompt, source=source, read_answer=lambda: answer)
    # One turn can have several compactions, so the turn's id does not identify a start.
    turn = "" if kind == START else text_at(payload, "prompt_id") or text_at(payload, "turn_id")
    return event._replace(occurrence=text_at(payload, "timestamp") or turn)


def common_reply(event_name: str, text: str) -> Payload:
    """Returns a reply that adds text to the context, in the format that Claude Code, Codex and Gemini share."""
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}


def with_file(event: Event, path: str, arguments: object, *, is_edit: bool) -> Event:
    """Returns the event with `path` as the file that was edited or read, at the place that `arguments` name."""
    given = arguments if isinstance(arguments, dict) else {}
    if not is_edit:
        return event._replace(read=(path,), lines=_lines_read(given))
    edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
    written = (text_at(edit, "new_string") or text_at(edit, "new_str") for edit in edits)
    return event._replace(edited=(path,), written=tuple(filter(None, written)))


def _lines_read(arguments: Payload) -> tuple[int, int] | None:
    match arguments:
        case {"view_range": [int(first), int(last)]} | {"start_line": int(first), "end_line": int(last)}:
            return first, last if last > 0 else END_OF_FILE
        case {"offset": int(first), "limit": int(count)}:
            return first, first + count - 1
        case {"offset": int(first)} | {"start_line": int(first)}:
            return first, END_OF_FILE
        case {"limit": int(last)} | {"end_line": int(last)}:
            return 1, last
    return None
