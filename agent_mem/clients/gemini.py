"""Describes Gemini CLI: where its files are, and how to parse its hook payloads."""

from agent_mem.clients.client import (
    HOOK_SECONDS,
    Client,
    Commands,
    Hooks,
    HookSettings,
    Place,
    RuleFile,
    Rules,
    grouped_hook,
)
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


_SETTINGS = Place(".gemini/settings.json", ".gemini/settings.json")

CLIENT = Client(
    "gemini",
    "Gemini CLI",
    Rules((RuleFile("GEMINI.md"),), has_imports=True, kept_on=("compact", "clear")),
    skills=Place(".agents/skills", ".agents/skills"),
    signs=(".gemini",),
    home_sign=".gemini",
    hooks=Hooks(_EVENTS, _is_caller, _read, common_reply),
    hook_settings=HookSettings(
        _SETTINGS,
        lambda command, matcher: grouped_hook(command, matcher, HOOK_SECONDS * 1000),
        "^(run_shell_command|read_file|write_file|replace)$",
        allows_comments=True,
    ),
    commands=Commands(Place(".gemini/commands", ".gemini/commands"), ".toml", "{{args}}"),
    mcp=_SETTINGS,
    mcp_url_key="httpUrl",
    approval="start it in the project's top folder and trust the folder. It warns of the new hooks, then runs them.",
)
