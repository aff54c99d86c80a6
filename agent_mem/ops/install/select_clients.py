"""Selects the agents that a command applies to, by name or by detecting their files."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress

from agent_mem.clients import ALIASES, NAMES, client_named
from agent_mem.clients.client import AGENTS_MD, Client
from agent_mem.errors import AmemError
from agent_mem.model.agent_files.managed_block import without_block
from agent_mem.model.encoding import lenient_text
from agent_mem.store import disk
from agent_mem.workspace.validation import choice, listed


def every_client() -> list[Client]:
    return [client_named(name) for name in NAMES]


def named_clients(names: Sequence[str]) -> list[Client]:
    """Validates the names and returns their clients. The name "all" selects every client."""
    given = {choice("client", ALIASES.get(name, name), (*NAMES, "all")) for name in listed(names)}
    return [client for client in every_client() if given & {client.name, "all"}]


def clients_with_rules(project: str) -> list[Client]:
    """Returns the clients that have a rule file or a rule folder in the project."""
    return [client for client in every_client() if _has_any(project, _rule_paths(client))]


def clients_in_project(project: str) -> list[Client]:
    """Returns the clients that have rules, or any other sign of use, in the project."""
    ignored = {AGENTS_MD} if _has_agents_md_for_opencode(project) else set()
    return [client for client in every_client() if _has_any(project, {*_rule_paths(client), *client.signs} - ignored)]


def _has_agents_md_for_opencode(project: str) -> bool:
    """Whether AGENTS.md may be there only because of `install --opencode`, and so is no sign of Codex."""
    plugin, file = client_named("opencode").plugin, os.path.join(project, AGENTS_MD)
    if plugin and _has_any(project, [plugin.project]) and os.path.isfile(file):
        with suppress(AmemError, OSError):
            return not without_block(lenient_text(disk.read_bytes(file)), AGENTS_MD).strip()
    return False


def clients_in_home() -> list[Client]:
    """Returns the clients that the home folder shows to be installed."""
    return [client for client in every_client() if _has_any(os.path.expanduser("~"), client.home_signs)]


def _rule_paths(client: Client) -> list[str]:
    own_files = (file for file in client.rules.files if not file.is_personal and not file.is_borrowed)
    return [client.rules.folder, *(file.path for file in own_files)]


def _has_any(folder: str, paths: Iterable[str]) -> bool:
    return any(path and os.path.exists(os.path.join(folder, path)) for path in paths)
