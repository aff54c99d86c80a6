"""Describes Claude Code: where its files are, and how its hooks are set up."""

from agent_mem.clients.client import (
    Client,
    Commands,
    HookSettings,
    Place,
    RuleFile,
    Rules,
    ScopedRules,
    grouped_hook,
)
from agent_mem.clients.payloads.claude import HOOKS

CLIENT = Client(
    "claude",
    "Claude Code",
    Rules(
        (RuleFile("CLAUDE.md"), RuleFile("CLAUDE.local.md", is_personal=True)),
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
    home_signs=(".claude",),
    hooks=HOOKS,
    hook_settings=HookSettings(
        Place(".claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"),
        grouped_hook,
        "Bash|PowerShell|Read|Write|Edit|MultiEdit|NotebookEdit",
    ),
    commands=Commands(Place(".claude/commands", ".claude/commands")),
    mcp=Place(".mcp.json", ".claude.json"),
    approval="start it in the project's top folder, trust the folder, and allow `amem` when it asks.",
    personal_mcp_command="claude mcp add --scope local amem -- amem mcp",
)
