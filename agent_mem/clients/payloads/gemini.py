"""Parses the hook payloads of Gemini CLI."""

import os

from agent_mem.clients.events import (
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

# PreCompress is left out: it fires before every model call, so it does not signal a compaction.
_EVENTS = {"SessionStart": START, "BeforeAgent": PROMPT, "AfterTool": TOOL, "AfterAgent": TURN_END}
# A compaction adds a record with this key to the transcript. So does a rewind, which also loses what was sent.
_REMOVAL, _TRANSCRIPT_TAIL_BYTES = b'"removeIds":["', 500_000


def _is_caller(payload: Payload) -> bool:
    return isinstance(payload.get("timestamp"), str) and "transcript_path" in payload


def _last_compaction(transcript: str) -> str:
    """Returns the position of the last compaction near the end of the transcript, or "" if there is none."""
    try:
        with open(transcript, "rb") as file:
            start = file.seek(max(0, os.path.getsize(transcript) - _TRANSCRIPT_TAIL_BYTES))
            position = file.read().rfind(_REMOVAL)
    except OSError:
        return ""
    return str(start + position) if position >= 0 else ""


def _working_subagent(transcript: str, session: str) -> str:
    """Returns the id of the sub-agent that made a tool call, or "" if the main agent made it.

    The payload is the same for both. But each has a transcript, and the caller has just written to its own.
    """
    try:
        with os.scandir(os.path.join(os.path.dirname(transcript), session)) as files:
            written, name = max(((file.stat().st_mtime_ns, file.name) for file in files), default=(0, ""))
        return name.removesuffix(".jsonl") if written > os.stat(transcript).st_mtime_ns else ""
    except (OSError, ValueError):
        return ""


def _with_transcript(event: Event, transcript: str) -> Event:
    """Adds what Gemini has no event for, but shows in its transcripts: a sub-agent, or a compaction."""
    if event.kind == TURN_END or not os.path.isfile(transcript):
        return event
    if event.kind == TOOL and event.session and (agent := _working_subagent(transcript, event.session)):
        return event._replace(agent=agent)
    # A headless Gemini puts a start hook's text before the prompt. It then expands no slash command, and leaves that
    # prompt out of a resumed session. A script that calls the hook has no transcript, and gets its answer at once.
    return event._replace(compaction=_last_compaction(transcript), answers_at_prompt=True)


def _read(kind: str, payload: Payload) -> Event:
    event = _with_transcript(common_event(kind, payload), text_at(payload, "transcript_path"))
    tool = payload.get("tool_name")
    if tool == "run_shell_command":
        output = text_at(payload, "tool_response", "llmContent")
        failed = "\nExit Code: " in output and "\nExit Code: 0" not in output
        return event._replace(command=text_at(payload, "tool_input", "command"), output=output, failed=failed)
    if tool in ("read_file", "write_file", "replace"):
        arguments = payload.get("tool_input")
        return with_file(event, text_at(arguments, "file_path"), arguments, is_edit=tool != "read_file")
    # In headless mode, the text of any start hook comes back inside the prompt, so we cut it off.
    return event._replace(prompt=event.prompt.rpartition("</hook_context>")[2])


HOOKS = Hooks(_EVENTS, _is_caller, _read, common_reply)
