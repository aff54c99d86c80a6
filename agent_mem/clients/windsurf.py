"""Describes Devin Desktop, which was called Windsurf: where its files are, and how its hooks are set up.

This follows its documentation, and has not been tested against the program. The hooks are for its default agent, Devin
Local. Those of the older agent, Cascade, cannot pass text to the model.
"""

from agent_mem.clients.client import (
    AGENTS_MD,
    Client,
    HookSettings,
    Place,
    RuleFile,
    Rules,
    ScopedRules,
    grouped_hook,
)
from agent_mem.clients.payloads.windsurf import HOOKS

_LIMIT = 12_000
_IN_DEVIN = ".devin/rules/amem.md"
_ALWAYS_ON, _BY_GLOB = "---\ntrigger: always_on\n---\n", "---\ntrigger: glob\nglobs: {commas}\n---\n"

CLIENT = Client(
    "windsurf",
    "Devin Desktop (Windsurf)",
    Rules(
        (
            RuleFile(".windsurf/rules/amem.md", header=_ALWAYS_ON, limit=_LIMIT, instead_of=_IN_DEVIN),
            RuleFile(_IN_DEVIN, ".devin", ".windsurf", _ALWAYS_ON, _LIMIT, scoped_folder=".devin/rules"),
            # Only Cascade reads this file.
            RuleFile(".windsurfrules", ".windsurfrules", ".windsurf", limit=_LIMIT, precedes_agents_md=True),
        ),
        also_reads=(AGENTS_MD,),
        folder=".windsurf/rules",
        scoped=ScopedRules(".windsurf/rules", ".md", _BY_GLOB),
    ),
    skills=Place(".agents/skills", ".agents/skills"),
    signs=(".windsurf", ".devin"),
    home_signs=(".codeium/windsurf", ".config/devin"),
    hooks=HOOKS,
    hook_settings=HookSettings(
        Place(".devin/hooks.v1.json", ".config/devin/config.json"),
        grouped_hook,
        "^(exec|read|edit|write)$",
        allows_comments=True,
        has_only_hooks_in_project=True,
    ),
    mcp=Place(".devin/mcp_config.json", ".config/devin/mcp_config.json"),
)
