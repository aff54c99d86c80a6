"""The coding agents that amem supports. Each has one module, which defines `CLIENT`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent_mem.clients.client import Client

NAMES = ("claude", "codex", "gemini", "cursor", "windsurf", "copilot", "opencode", "qwen")
# These names work too, wherever an agent is named.
ALIASES = {"devin": "windsurf"}


def client_named(name: str) -> "Client":
    client: Client = import_module(f"agent_mem.clients.{name}").CLIENT
    return client
