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
from agent_mem.clients.events import Payload
from agent_mem.clients.hook_commands import POWERSHELL, SH
from agent_mem.clients.payloads.copilot import HOOKS

_INSTRUCTIONS, _FOR_EVERY_FILE = ".github/copilot-instructions.md", '---\napplyTo: "**"\n---\n'


def _hook(call: str, matcher: str) -> Payload:
    commands = {"bash": SH.format(call), "powershell": POWERSHELL.format(call)}
    return with_matcher(matcher, {"type": "command", **commands, "timeoutSec": HOOK_SECONDS})


CLIENT = Client(
    "copilot",
    "GitHub Copilot",
    Rules(
        (
            RuleFile(_INSTRUCTIONS, precedes_agents_md=True),
            RuleFile(
                ".github/instructions/amem-project.instructions.md", header=_FOR_EVERY_FILE, instead_of=_INSTRUCTIONS
            ),
            RuleFile(".github/instructions/amem.instructions.md", header=_FOR_EVERY_FILE, is_personal=True),
        ),
        also_reads=(AGENTS_MD, "CLAUDE.md"),
        scoped=ScopedRules(".github/instructions", ".instructions.md", '---\napplyTo: "{commas}"\n---\n'),
    ),
    skills=Place(".github/skills", ".copilot/skills"),
    signs=(".github/instructions", ".github/hooks", ".github/prompts"),
    home_signs=(".copilot",),
    hooks=HOOKS,
    hook_settings=HookSettings(
        Place(".github/hooks/amem.json", ".copilot/hooks/amem.json"),
        _hook,
        "bash|powershell|view|create|edit",
        required=(("version", 1),),
    ),
    commands=Commands(Place(".github/prompts"), ".prompt.md", "(the words after the command)"),
    mcp=Place(".mcp.json", ".copilot/mcp-config.json"),
    approval="trust the folder. Until then it skips the project's hooks and MCP servers.",
)
