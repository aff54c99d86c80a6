"""The command lines that run each coding agent as a judge: headless, with the batch on stdin, and without tools."""

import json
import os
from collections.abc import Callable

from agent_mem.errors import AmemError

# This runs the client with some arguments, and returns what it prints.
Ask = Callable[..., str]

_CODEX_TOOL_FEATURES = frozenset(
    """shell_tool unified_exec view_image multi_agent multi_agent_v2 goals apps plugins browser_use computer_use
    image_generation sleep_tool tool_suggest model_catalog_lookup js_repl""".split()  # noqa: SIM905
)


def _claude(ask: Ask, scratch: str) -> list[str]:
    return ["-p", "--tools", "", "--strict-mcp-config", "--no-session-persistence"]


def _codex(ask: Ask, scratch: str) -> list[str]:
    """Codex has no one switch for its tools, and refuses a feature that it does not know. So it is asked for them.

    Some models keep the tool for patches, which the read-only sandbox stops.
    """
    features = _CODEX_TOOL_FEATURES.intersection(ask("features", "list").split())
    try:
        servers = [server["name"] for server in json.loads(ask("mcp", "list", "--json"))]
    except (ValueError, TypeError, KeyError):
        raise AmemError("Codex did not list its MCP servers, so they cannot be turned off.") from None
    settings = ['web_search="disabled"', "tools.experimental_request_user_input.enabled=false"]
    settings += [f"mcp_servers.{name}.enabled=false" for name in servers]
    return [
        *("exec", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only"),
        *(word for feature in sorted(features) for word in ("--disable", feature)),
        *(word for setting in settings for word in ("-c", setting)),
        "-",
    ]


def _gemini(ask: Ask, scratch: str) -> list[str]:
    policy = os.path.join(scratch, "no-tools.toml")
    with open(policy, "w", encoding="utf-8") as file:
        file.write('[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n')
    return ["--skip-trust", "--policy", policy, "-p", "Answer as the text above asks."]


def _copilot(ask: Ask, scratch: str) -> list[str]:
    # An empty list would allow every tool, so this one names a tool that does not exist.
    return ["--silent", "--available-tools=none", "--disable-builtin-mcps", "--no-custom-instructions"]


ARGUMENTS_FOR = {"claude": _claude, "codex": _codex, "gemini": _gemini, "copilot": _copilot}
