"""Describes Cursor: where its files are, and how to parse its hook payloads.

This follows Cursor's documentation, and has not been tested against the program.
"""

from agent_mem.clients.client import (
    AGENTS_MD,
    HOOK_SECONDS,
    Client,
    Commands,
    Hooks,
    HookSettings,
    Place,
    RuleFile,
    Rules,
    ScopedRules,
    with_matcher,
)
from agent_mem.clients.events import COMPACTING, PROMPT, START, TOOL, TURN_END, Event, Payload, text_at, with_file

_EVENTS = {
    "sessionStart": START,
    "beforeSubmitPrompt": PROMPT,
    "postToolUse": TOOL,
    "postToolUseFailure": TOOL,
    "preCompact": COMPACTING,
    "stop": TURN_END,
}


def _read(kind: str, payload: Payload) -> Event:
    roots = payload.get("workspace_roots")
    folder = text_at(payload, "cwd") or text_at(roots[0] if isinstance(roots, list) and roots else "")
    event = Event(kind, text_at(payload, "conversation_id"), "", folder, prompt=text_at(payload, "prompt"))
    tool, error = payload.get("tool_name"), text_at(payload, "error_message")
    if tool == "Shell":
        output = error or text_at(payload, "tool_output")
        failed = True if error else None
        return event._replace(command=text_at(payload, "tool_input", "command"), output=output, failed=failed)
    path = text_at(payload, "tool_input", "file_path") or text_at(payload, "tool_input", "path")
    if tool in ("Read", "Write") and not error:
        return with_file(event, path, payload.get("tool_input"), is_edit=tool != "Read")
    return event


def _reply(event_name: str, text: str) -> Payload:
    if event_name == "beforeSubmitPrompt":
        return {"continue": True, "additional_context": text}
    return {"additional_context": text}


_ALWAYS_APPLY_HEADER = "---\ndescription: Project memory\nalwaysApply: true\n---\n"

CLIENT = Client(
    "cursor",
    "Cursor",
    Rules(
        (
            RuleFile(".cursor/rules/amem.mdc", header=_ALWAYS_APPLY_HEADER),
            RuleFile(".cursorrules", where=".cursorrules"),
        ),
        also_reads=(AGENTS_MD, "CLAUDE.md"),
        folder=".cursor/rules",
        scoped=ScopedRules(".cursor/rules", ".mdc", "---\nglobs: {commas}\nalwaysApply: false\n---\n"),
    ),
    skills=Place(".agents/skills", ".agents/skills"),
    signs=(".cursor",),
    home_sign=".cursor",
    hooks=Hooks(_EVENTS, lambda payload: "conversation_id" in payload, _read, _reply),
    hook_settings=HookSettings(
        Place(".cursor/hooks.json", ".cursor/hooks.json"),
        lambda command, matcher: with_matcher(matcher, {"command": command, "timeout": HOOK_SECONDS}),
        "Shell|Read|Write",
        required=(("version", 1),),
    ),
    commands=Commands(Place(".cursor/commands", ".cursor/commands"), arguments="(the words after the command)"),
    mcp=Place(".cursor/mcp.json", ".cursor/mcp.json"),
    approval="trust the workspace, and restart Cursor.",
)
