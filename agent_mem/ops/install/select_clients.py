"""Selects the agents that a command applies to, by name or by detecting their files."""

import os
from collections.abc import Sequence

from agent_mem.clients import NAMES, client_named
from agent_mem.clients.client import Client
from agent_mem.workspace.validation import choice, listed


def every_client() -> list[Client]:
    return [client_named(name) for name in NAMES]


def named_clients(names: Sequence[str]) -> list[Client]:
    """Validates the names and returns their clients. The name "all" selects every client."""
    given = {choice("client", name, (*NAMES, "all")) for name in listed(names)}
    return [client for client in every_client() if given & {client.name, "all"}]


def clients_with_rules(project: str) -> list[Client]:
    """Returns the clients that have a rule file or a rule folder in the project."""
    return [client for client in every_client() if _has_any(project, _rule_paths(client))]


def clients_in_project(project: str) -> list[Client]:
    """Returns the clients that have rules, or any other sign of use, in the project."""
    return [client for client in every_client() if _has_any(project, (*_rule_paths(client), *client.signs))]


def clients_in_home() -> list[Client]:
    """Returns the clients that the home folder shows to be installed."""
    return [client for client in every_client() if _has_any(os.path.expanduser("~"), [client.home_sign])]


def _rule_paths(client: Client) -> list[str]:
    return [client.rules.folder, *(file.path for file in client.rules.files if not file.is_personal)]


def _has_any(folder: str, paths: Sequence[str]) -> bool:
    return any(path and os.path.exists(os.path.join(folder, path)) for path in paths)
