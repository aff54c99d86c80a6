"""Describes GitHub Copilot: where its files are, and how its hooks are set up."""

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
from agent_mem.clients.payloads.copilot import HOOKS

CLIENT = Client(
    "copilot",
    "GitHub Copilot",
    Rules(
        (
            RuleFile(".github/copilot-instructions.md"),
            RuleFile(".github/instructions/amem.instructions.md", header='---\napplyTo: "**"\n---\n', is_personal=True),
        ),
        also_reads=(AGENTS_MD, "CLAUDE.md"),
        scoped=ScopedRules(".github/instructions", ".instructions.md", '---\napplyTo: "{commas}"\n---\n'),
    ),
    skills=Place(".github/skills", ".copilot/skills"),
    signs=(".github/instructions", ".github/hooks", ".github/prompts"),
    home_sign=".copilot",
    hooks=HOOKS,
    hook_settings=HookSettings(
        Place(".github/hooks/amem.json", ".copilot/hooks/amem.json"),
        lambda command, matcher: with_matcher(
            matcher, {"type": "command", "bash": command, "timeoutSec": HOOK_SECONDS}
        ),
        "bash|powershell|view|create|edit",
        required=(("version", 1),),
    ),
    commands=Commands(Place(".github/prompts"), ".prompt.md", "(the words after the command)"),
    mcp=Place(".mcp.json", ".copilot/mcp-config.json"),
    approval="trust the folder. Until then it skips the project's hooks and MCP servers.",
)
