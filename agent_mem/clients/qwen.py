"""Describes Qwen Code: where its files are, and how its hooks are set up."""

from agent_mem.clients.client import (
    AGENTS_MD,
    HOOK_SECONDS,
    Client,
    Commands,
    HookSettings,
    Place,
    RuleFile,
    Rules,
    grouped_hook,
)
from agent_mem.clients.payloads.qwen import HOOKS

_SETTINGS = Place(".qwen/settings.json", ".qwen/settings.json")
# Qwen Code has its own /remember and /forget. In a sub-folder, ours become /amem:remember and /amem:forget.
_COMMANDS = ".qwen/commands/amem"

CLIENT = Client(
    "qwen",
    "Qwen Code",
    Rules(
        (RuleFile("QWEN.md"), RuleFile(".qwen/QWEN.local.md", is_personal=True)),
        also_reads=(AGENTS_MD,),
        kept_on=("compact", "clear"),
    ),
    skills=Place(".agents/skills", ".agents/skills"),
    signs=(".qwen",),
    home_signs=(".qwen",),
    hooks=HOOKS,
    hook_settings=HookSettings(
        _SETTINGS,
        # Older releases read every timeout as milliseconds, and newer ones still do from 1000 up.
        lambda call, matcher: grouped_hook(call, matcher, HOOK_SECONDS * 1000),
        "^(run_shell_command|read_file|write_file|edit)$",
        allows_comments=True,
    ),
    commands=Commands(Place(_COMMANDS, _COMMANDS), arguments="{{args}}"),
    mcp=_SETTINGS,
    mcp_url_key="httpUrl",
    automatic_keys=("$version",),
    approval="start it in the project's top folder, and trust the folder if it asks.",
)
