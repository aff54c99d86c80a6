"""Describes Cursor: where its files are, and how its hooks are set up.

This follows Cursor's documentation, and has not been tested against the program.
"""

from agent_mem.clients.client import (
    AGENTS_MD,
    HOOK_SECONDS,
    Client,
    Commands,
    HookSettings,
    Place,
    RuleFile,
    Rules,
    ScopedRules,
    with_matcher,
)
from agent_mem.clients.hook_commands import SINGLE_COMMAND
from agent_mem.clients.payloads.cursor import HOOKS

_ALWAYS_APPLY_HEADER = "---\ndescription: Project memory\nalwaysApply: true\n---\n"

CLIENT = Client(
    "cursor",
    "Cursor",
    Rules(
        (
            RuleFile(".cursor/rules/amem.mdc", header=_ALWAYS_APPLY_HEADER),
            RuleFile(".cursorrules", where=".cursorrules", precedes_agents_md=True),
        ),
        also_reads=(AGENTS_MD, "CLAUDE.md"),
        folder=".cursor/rules",
        scoped=ScopedRules(".cursor/rules", ".mdc", "---\nglobs: {commas}\nalwaysApply: false\n---\n"),
    ),
    skills=Place(".agents/skills", ".agents/skills"),
    signs=(".cursor",),
    home_signs=(".cursor",),
    hooks=HOOKS,
    hook_settings=HookSettings(
        Place(".cursor/hooks.json", ".cursor/hooks.json"),
        lambda call, matcher: with_matcher(matcher, {"command": SINGLE_COMMAND.format(call), "timeout": HOOK_SECONDS}),
        "Shell|Read|Write",
        required=(("version", 1),),
    ),
    commands=Commands(Place(".cursor/commands", ".cursor/commands"), arguments="(the words after the command)"),
    mcp=Place(".cursor/mcp.json", ".cursor/mcp.json"),
    approval="trust the workspace, and restart Cursor.",
)
