"""Parses the hook payloads of Qwen Code."""

from agent_mem.clients.events import (
    COMPACTING,
    IGNORED,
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

_EVENTS = {
    "SessionStart": START,
    # A sub-agent does not get this hook's text. So the snapshot follows its first tool call, as after a compaction.
    "SubagentStart": COMPACTING,
    "UserPromptSubmit": PROMPT,
    "PostToolUse": TOOL,
    "PostToolUseFailure": TOOL,
    "Stop": TURN_END,
}


def _read(kind: str, payload: Payload) -> Event:
    event, tool, arguments = common_event(kind, payload), payload.get("tool_name"), payload.get("tool_input")
    error, path = text_at(payload, "error"), text_at(arguments, "file_path")
    if tool == "run_shell_command":
        output = _printed(error or text_at(payload, "tool_response", "llmContent"))
        return event._replace(command=text_at(arguments, "command"), output=output, failed=bool(error))
    if path and not error and tool in ("read_file", "write_file", "edit"):
        return with_file(event, path, _counted_from_one(payload["tool_input"]), is_edit=tool != "read_file")
    if kind == PROMPT and not event.prompt:
        # The prompt hook also fires, with no text, each time that a tool's result goes to the model.
        return Event(IGNORED)
    # `prompt` also has the text of attached files and slash commands, so what the user typed is preferred.
    # The start hook's text goes in the system prompt, which a resumed session builds anew.
    return event._replace(prompt=text_at(payload, "submitted_prompt") or event.prompt, is_resumed=False)


def _printed(report: str) -> str:
    """Returns the output in Qwen Code's report of a command. Every report has an `Error:` line, even if it passed."""
    output, found, _ = report.partition("\nOutput: ")[2].rpartition("\nError: ")
    return output if found else report


def _counted_from_one(arguments: Payload) -> Payload:
    """Returns the arguments with `offset` as a line number. Qwen Code counts lines from 0."""
    offset = arguments.get("offset")
    return arguments | {"offset": offset + 1} if isinstance(offset, int) else arguments


# Its payloads look like Gemini's, so it is known only by the name in the hook's command.
HOOKS = Hooks(_EVENTS, lambda payload: False, _read, common_reply)
