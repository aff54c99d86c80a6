"""Describes Gemini CLI: where its files are, and how its hooks are set up."""

from agent_mem.clients.client import (
    HOOK_SECONDS,
    Client,
    Commands,
    HookSettings,
    Place,
    RuleFile,
    Rules,
    grouped_hook,
)
from agent_mem.clients.hook_commands import SH_OR_POWERSHELL
from agent_mem.clients.payloads.gemini import HOOKS

_SETTINGS = Place(".gemini/settings.json", ".gemini/settings.json")

CLIENT = Client(
    "gemini",
    "Gemini CLI",
    Rules((RuleFile("GEMINI.md"),), has_imports=True, kept_on=("compact", "clear")),
    skills=Place(".agents/skills", ".agents/skills"),
    signs=(".gemini",),
    home_signs=(".gemini",),
    hooks=HOOKS,
    hook_settings=HookSettings(
        _SETTINGS,
        lambda call, matcher: grouped_hook(call, matcher, HOOK_SECONDS * 1000, SH_OR_POWERSHELL),
        "^(run_shell_command|read_file|write_file|replace)$",
        allows_comments=True,
    ),
    commands=Commands(Place(".gemini/commands", ".gemini/commands"), ".toml", "{{args}}"),
    mcp=_SETTINGS,
    mcp_url_key="httpUrl",
    approval="start it in the project's top folder and trust the folder. It warns of the new hooks, then runs them.",
)
