"""Describes OpenCode: where its files are. It has no command hooks, so a plugin runs ours."""

from agent_mem.clients.client import AGENTS_MD, Client, Commands, McpFormat, Place, RuleFile, Rules
from agent_mem.clients.payloads.opencode import HOOKS

_HOME = ".config/opencode"

CLIENT = Client(
    "opencode",
    "OpenCode",
    Rules(
        # OpenCode reads CLAUDE.md only while there is no AGENTS.md, so creating one would hide the user's rules.
        (
            RuleFile(AGENTS_MD, where=AGENTS_MD, is_override=True, is_borrowed=True),
            RuleFile(AGENTS_MD, unless="CLAUDE.md", is_borrowed=True),
            RuleFile("CLAUDE.md", where="CLAUDE.md", unless=AGENTS_MD, is_borrowed=True),
        ),
        # It reads its rule file again for every request.
        kept_on=(),
    ),
    skills=Place(".agents/skills", ".agents/skills"),
    signs=(".opencode", "opencode.json", "opencode.jsonc"),
    home_signs=(_HOME,),
    hooks=HOOKS,
    plugin=Place(".opencode/plugins/amem.js", f"{_HOME}/plugins/amem.js"),
    commands=Commands(Place(".opencode/commands", f"{_HOME}/commands")),
    mcp=Place("opencode.json", f"{_HOME}/opencode.json", is_jsonc=True),
    mcp_format=McpFormat("mcp", {"type": "local", "command": ["amem", "mcp"]}, "remote"),
    automatic_keys=("$schema",),
    approval="restart it, so that it loads the plugin.",
)
