"""Parses the hook payloads of Gemini CLI."""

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


def _is_caller(payload: Payload) -> bool:
    return isinstance(payload.get("timestamp"), str) and "transcript_path" in payload


def _read(kind: str, payload: Payload) -> Event:
    event, tool = common_event(kind, payload), payload.get("tool_name")
    if tool == "run_shell_command":
        output = text_at(payload, "tool_response", "llmContent")
        failed = "\nExit Code: " in output and "\nExit Code: 0" not in output
        return event._replace(command=text_at(payload, "tool_input", "command"), output=output, failed=failed)
    if tool in ("read_file", "write_file", "replace"):
        arguments = payload.get("tool_input")
        return with_file(event, text_at(arguments, "file_path"), arguments, is_edit=tool != "read_file")
    # In headless mode, the start hook's text comes back inside the prompt, so we cut it off.
    # A resumed session may no longer have that text, so it is treated as a new one.
    return event._replace(prompt=event.prompt.rpartition("</hook_context>")[2], is_resumed=False)


HOOKS = Hooks(_EVENTS, _is_caller, _read, common_reply)
