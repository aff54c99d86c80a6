"""The Graphiti server in the MCP settings of agents. Ours has our name and nothing but an address."""

import json
import re
import tomllib
from contextlib import suppress
from functools import partial

from agent_mem.clients.client import Client
from agent_mem.model.agent_files import jsonc_edit
from agent_mem.model.encoding import newline_of, plain
from agent_mem.ops.install.client_settings import JsonFile, place_in
from agent_mem.ops.install.edits import Edits, Part

_NAME = "amem-graphiti"
_TABLE = rf'(?m)(?:^\r?\n)?^\[mcp_servers\.{_NAME}\]\r?\nurl = "[^"\n]*"(?:\r?\n|\Z)'


def server_part(edits: Edits, client: Client) -> Part | None:
    if edits.in_home or not (path := place_in(edits, client.mcp)):
        return None
    if path.endswith(".toml"):
        return Part("http-mcp", path, _without_table)
    return Part("http-mcp", path, partial(_without_member, JsonFile(edits, client, client.mcp), client))


def plan_server(edits: Edits, client: Client, url: str) -> None:
    """To be called after our own server is planned, which has checked the file."""
    if not (part := server_part(edits, client)) or not edits.may_write(part.path):
        return
    text, name = edits.read(part.path) or "", edits.shown(part.path)
    if part.path.endswith(".toml"):
        planned = _with_table(text, url)
    else:
        planned = _with_member(JsonFile(edits, client, client.mcp), client, text, url)
    if planned is None:
        edits.workspace.warn(f"{name} has its own MCP server named {_NAME}, or no room for one. It is left as it is.")
    elif planned != text:
        edits.put(part, planned)
        edits.workspace.warn("The agents' MCP settings get the graph's address. Commit them only if it is the team's.")


def _member(client: Client, url: object) -> dict[str, object]:
    return {"type": "http", "url": url} if client.mcp_url_key == "url" else {client.mcp_url_key: url}


def _with_member(file: JsonFile, client: Client, text: str, url: str) -> str | None:
    if file.value(text, "mcpServers", _NAME) == _member(client, url):
        return text
    text = file.with_container(_without_member(file, client, text) or "", ["mcpServers"], {})
    if _NAME in file.value(text, "mcpServers"):
        return None
    return jsonc_edit.appended(text, ["mcpServers"], _NAME, _member(client, url))


def _without_member(file: JsonFile, client: Client, text: str) -> str | None:
    found = file.value(text, "mcpServers", _NAME) if _NAME in text else None
    if not isinstance(found, dict) or found != _member(client, found.get(client.mcp_url_key)):
        return text
    return file.unless_empty(jsonc_edit.removed(text, ["mcpServers", _NAME]))


def _table_in(text: str) -> object:
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        if isinstance(servers := tomllib.loads(plain(text)).get("mcp_servers"), dict):
            return servers.get(_NAME)
    return None


def _with_table(text: str, url: str) -> str | None:
    if _table_in(text) == {"url": url}:
        return text
    text = _without_table(text) or ""
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    text += f"{gap}[mcp_servers.{_NAME}]\nurl = {json.dumps(url)}\n".replace("\n", newline_of(text))
    return text if _table_in(text) == {"url": url} else None


def _without_table(text: str) -> str | None:
    found = _table_in(text) if _NAME in text else None
    if not isinstance(found, dict) or list(found) != ["url"]:
        return text
    return re.sub(_TABLE, "", text, count=1) or None
