"""Describes Codex: where its files are, and how its hooks are set up."""

from agent_mem.clients.client import AGENTS_MD, Client, HookSettings, Place, RuleFile, Rules, grouped_hook
from agent_mem.clients.payloads.codex import HOOKS

_OVERRIDE, _LIMIT = "AGENTS.override.md", 32 * 1024

CLIENT = Client(
    "codex",
    "Codex",
    Rules((RuleFile(AGENTS_MD, limit=_LIMIT), RuleFile(_OVERRIDE, where=_OVERRIDE, limit=_LIMIT, is_override=True))),
    skills=Place(".agents/skills", ".agents/skills"),
    signs=(".codex",),
    home_signs=(".codex",),
    hooks=HOOKS,
    hook_settings=HookSettings(Place(".codex/hooks.json", ".codex/hooks.json"), grouped_hook, "Bash|apply_patch"),
    mcp=Place(".codex/config.toml", ".codex/config.toml"),
    approval="trust the project, then approve each hook with /hooks. Until then it skips them without a word.",
)
