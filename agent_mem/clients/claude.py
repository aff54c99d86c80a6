"""Describes Claude Code: where its files are, and how to parse its hook payloads."""

from agent_mem.clients.client import (
    Client,
    Commands,
    Hooks,
    HookSettings,
    Place,
    RuleFile,
    Rules,
    ScopedRules,
    grouped_hook,
)
from agent_mem.clients.events import (
    PROMPT,
    START,
    SUBAGENT,
    TOOL,
    TURN_END,
    Event,
    Payload,
    common_event,
    common_reply,
    text_at,
    with_file,
)

_EVENTS = {
    "SessionStart": START,
    "SubagentStart": SUBAGENT,
    "UserPromptSubmit": PROMPT,
    "PostToolUse": TOOL,
    "PostToolUseFailure": TOOL,
    "Stop": TURN_END,
}


def _read(kind: str, payload: Payload) -> Event:
    event, tool, error = common_event(kind, payload), payload.get("tool_name"), text_at(payload, "error")
    if tool in ("Bash", "PowerShell"):
        output = error or "\n".join(text_at(payload, "tool_response", stream) for stream in ("stdout", "stderr"))
        return event._replace(command=text_at(payload, "tool_input", "command"), output=output, failed=bool(error))
    path = text_at(payload, "tool_input", "file_path") or text_at(payload, "tool_input", "notebook_path")
    if path and not error and tool in ("Read", "Write", "Edit", "MultiEdit", "NotebookEdit"):
        return with_file(event, path, payload["tool_input"], is_edit=tool != "Read")
    return event


CLIENT = Client(
    "claude",
    "Claude Code",
    Rules(
        (RuleFile("CLAUDE.md"),),
        has_imports=True,
        hides_agents_md=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
        scoped=ScopedRules(".claude/rules", ".md", "---\npaths: {json}\n---\n"),
    ),
    skills=Place(".claude/skills", ".claude/skills"),
    # `.claude` itself is not a sign of use, because `init` creates it for the skill.
    signs=(
        ".claude/settings.json",
        ".claude/settings.local.json",
        ".claude/CLAUDE.md",
        ".claude/rules",
        "CLAUDE.local.md",
    ),
    home_sign=".claude",
    hooks=Hooks(_EVENTS, lambda payload: True, _read, common_reply),
    hook_settings=HookSettings(
        Place(".claude/settings.json", ".claude/settings.json"),
        grouped_hook,
        "Bash|PowerShell|Read|Write|Edit|MultiEdit|NotebookEdit",
    ),
    commands=Commands(Place(".claude/commands", ".claude/commands")),
    mcp=Place(".mcp.json", ".claude.json"),
    approval="start it in the project's top folder, trust the folder, and allow `amem` when it asks.",
)
