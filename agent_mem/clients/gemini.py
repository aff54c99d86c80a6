from agent_mem.clients.client import Client, Hooks
from agent_mem.clients.events import (
    PROMPT,
    START,
    TOOL,
    TURN_END,
    Event,
    Payload,
    common_event,
    common_reply,
    text_at,
    with_file,
)

# PreCompress fires before every model call, so it is no sign of a compaction.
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
        return with_file(event, text_at(payload, "tool_input", "file_path"), is_edit=tool != "read_file")
    # Headless, the text of the start hook comes back inside the prompt. A resumed history is not known to hold it.
    return event._replace(prompt=event.prompt.rpartition("</hook_context>")[2], is_resumed=False)


CLIENT = Client("gemini", "Gemini CLI", Hooks(_EVENTS, _is_caller, _read, common_reply))
