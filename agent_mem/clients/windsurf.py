"""Describes Windsurf's files. amem installs no hooks for it, because they cannot pass text to the model.

This follows Windsurf's documentation, and has not been tested against the program.
"""

from agent_mem.clients.client import AGENTS_MD, Client, Place, RuleFile, Rules, ScopedRules

_LIMIT = 12_000

CLIENT = Client(
    "windsurf",
    "Windsurf",
    Rules(
        (
            RuleFile(
                ".windsurf/rules/amem.md", where=".windsurf", header="---\ntrigger: always_on\n---\n", limit=_LIMIT
            ),
            RuleFile(".windsurfrules", unless=".windsurf", limit=_LIMIT),
        ),
        also_reads=(AGENTS_MD,),
        folder=".windsurf/rules",
        scoped=ScopedRules(".windsurf/rules", ".md", "---\ntrigger: glob\nglobs: {commas}\n---\n"),
    ),
    skills=Place(".agents/skills", ".agents/skills"),
    signs=(".windsurf",),
    home_sign=".codeium/windsurf",
)
