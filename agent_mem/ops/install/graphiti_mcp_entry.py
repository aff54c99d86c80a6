"""Adds the Graphiti server to the MCP settings of agents, and removes it.

A server counts as amem's only if it is named amem-graphiti and has no setting other than its address.
"""

import json
import re
import tomllib
from contextlib import suppress
from functools import partial

from agent_mem.clients.client import Client
from agent_mem.model.agent_files import jsonc_edit
from agent_mem.ops.install.client_settings import JsonFile, place_in, toml_server_named, with_toml_table
from agent_mem.ops.install.edits import Edits, Part

_NAME = "amem-graphiti"
_TABLE = rf'(?m)(?:^\r?\n)?^\[mcp_servers\.{_NAME}\]\r?\nurl = "[^"\n]*"(?:\r?\n|\Z)'


def server_part(edits: Edits, client: Client) -> Part | None:
    """Returns the part that registers the server, or None for `--global` or a client with no MCP settings file."""
    if edits.in_home or not (path := place_in(edits, client.mcp)):
        return None
    if path.endswith(".toml"):
        return Part("http-mcp", path, _without_toml_server)
    return Part("http-mcp", path, partial(_without_json_server, JsonFile(edits, client, client.mcp), client))


def plan_server(edits: Edits, client: Client, url: str) -> None:
    """Plans to register the server at `url`. Call `client_settings.plan_server` first, which validates the file."""
    if not (part := server_part(edits, client)):
        return
    if edits.is_the_teams(part.path) and not edits.seems_to_have(part):
        edits.workspace.warn(f"{part.path} is the team's. Add the graph's server to {client.title}'s user settings.")
    if not edits.may_write(part.path):
        return
    text, name = edits.read(part.path) or "", edits.shown(part.path)
    if part.path.endswith(".toml"):
        planned = _with_toml_server(text, url)
    else:
        planned = _with_json_server(JsonFile(edits, client, client.mcp), client, text, url)
    if planned is None:
        edits.workspace.warn(f"{name} has its own MCP server named {_NAME}, or no room for one. It is left as it is.")
    elif planned != text:
        edits.put(part, planned)
        if not edits.is_local:
            edits.workspace.warn(
                "The agents' MCP settings get the graph's address. Commit them only if it is the team's."
            )


def _json_server(client: Client, url: object) -> dict[str, object]:
    if client.mcp_url_key == "url":
        return {"type": client.mcp_format.http_type, "url": url}
    return {client.mcp_url_key: url}


def _with_json_server(file: JsonFile, client: Client, text: str, url: str) -> str | None:
    """Returns the text with the server at `url`, or None if the user has their own server of that name."""
    key = client.mcp_format.key
    if file.value(text, key, _NAME) == _json_server(client, url):
        return text
    text = file.with_container(_without_json_server(file, client, text) or "", [key], {})
    if _NAME in file.value(text, key):
        return None
    return jsonc_edit.appended(text, [key], _NAME, _json_server(client, url))


def _without_json_server(file: JsonFile, client: Client, text: str) -> str | None:
    key = client.mcp_format.key
    server = file.value(text, key, _NAME) if _NAME in text else None
    if not isinstance(server, dict) or server != _json_server(client, server.get(client.mcp_url_key)):
        return text
    return file.unless_empty(jsonc_edit.removed(text, [key, _NAME]))


def _toml_server(text: str) -> object:
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return toml_server_named(text, _NAME)
    return None


def _with_toml_server(text: str, url: str) -> str | None:
    """Returns the text with the server at `url`, or None if adding its table would make the file invalid."""
    if _toml_server(text) == {"url": url}:
        return text
    text = with_toml_table(_without_toml_server(text) or "", f"[mcp_servers.{_NAME}]\nurl = {json.dumps(url)}\n")
    return text if _toml_server(text) == {"url": url} else None


def _without_toml_server(text: str) -> str | None:
    server = _toml_server(text) if _NAME in text else None
    if not isinstance(server, dict) or list(server) != ["url"]:
        return text
    return re.sub(_TABLE, "", text, count=1) or None
