"""Adds amem's hooks and MCP server to the settings files of agents, and removes them."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from agent_mem.clients.client import Client, McpFormat, Place
from agent_mem.clients.events import TOOL
from agent_mem.clients.hook_commands import EVERY_FORM
from agent_mem.errors import AmemError
from agent_mem.model.agent_files import jsonc_edit
from agent_mem.model.agent_files.jsonc_edit import Route
from agent_mem.model.encoding import newline_of, plain
from agent_mem.ops.install.edits import Edits, Part
from agent_mem.ops.install.plugin_file import plan_plugin, plugin_part

_SERVER = McpFormat().server
_SERVER_TABLE = '[mcp_servers.amem]\ncommand = "amem"\nargs = ["mcp"]\n'
_HINT = "Correct it, then run the command again. No file was changed."


def place_in(edits: Edits, place: Place) -> str:
    """Returns the path that applies: the one in the home folder for `--global`, or else the one in the project."""
    path = place.home if edits.in_home else place.project
    return _json_or_jsonc(edits, path) if place.is_jsonc else path


def _json_or_jsonc(edits: Edits, path: str) -> str:
    """Returns the `.jsonc` file beside `path` if it is the only one, or already names amem. Otherwise `path`."""
    other = f"{path}c"
    if not edits.exists(other):
        return path
    with suppress(AmemError, OSError):
        if not edits.leads_outside(other) and '"amem"' in (edits.read(other) or ""):
            return other
    return path if edits.exists(path) else other


class JsonFile:
    """One JSON settings file of a client. Its methods work on text that the caller passes in."""

    def __init__(self, edits: Edits, client: Client, place: Place, *, is_personal: bool = False) -> None:
        self.path = place.personal if is_personal else place_in(edits, place)
        self._name = edits.shown(self.path)
        settings = client.hook_settings
        self._allows_comments = place.is_jsonc or bool(settings and settings.allows_comments)
        self._allows_trailing_commas, self._automatic_keys = place.is_jsonc, client.automatic_keys
        self._required = dict(settings.required) if settings and settings.file == place else {}
        # These keys lead to the events.
        self.hooks = [] if settings and settings.has_only_hooks_in_project and not edits.in_home else ["hooks"]

    def value(self, text: str, *route: str) -> Any:
        """Parses the text and returns the value that the keys in `route` lead to, or None if there is none."""
        text = jsonc_edit.blank_trailing_commas(text) if self._allows_trailing_commas else text
        found: Any = jsonc_edit.parse(text, self._name, allows_comments=self._allows_comments) if text.strip() else {}
        for key in route:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def with_container(self, text: str, route: list[str], empty: object) -> str:
        """Returns the text with an object or list at `route`, which is created as `empty` if it is missing.

        Missing parent objects are added too, and so are the top-level keys that the client requires.
        """
        text = text if plain(text).strip() else "{\n}\n"
        for key, value in self._required.items():
            if key not in self.value(text):
                text = jsonc_edit.appended(text, (), key, value)
        for depth, key in enumerate(route):
            wanted = empty if depth + 1 == len(route) else {}
            if key not in (parent := self.value(text, *route[:depth])):
                text = jsonc_edit.appended(text, route[:depth], key, wanted)
            elif type(parent[key]) is not type(wanted):
                shape = "an object" if wanted == {} else "a list"
                raise AmemError(f"In {self._name}, {'.'.join(route[: depth + 1])} is not {shape}.", _HINT)
        return text

    def unless_empty(self, text: str) -> str | None:
        """Returns the text, or None if the file can be deleted because it has no settings or comments of the user's."""
        settings = {key: value for key, value in self.value(text).items() if key not in self._automatic_keys}
        return None if settings in ({}, self._required) and not jsonc_edit.has_comments(text) else text


def check_syntax(edits: Edits, client: Client, place: Place) -> None:
    """Raises an error if the settings file exists and cannot be parsed."""
    path = place_in(edits, place)
    if not path or not edits.exists(path) or edits.leads_outside(path):
        return
    if path.endswith(".toml"):
        _toml_server(edits.read(path) or "", edits.shown(path))
    else:
        JsonFile(edits, client, place).value(edits.read(path) or "")


def hook_parts(edits: Edits, client: Client) -> list[Part]:
    """Returns the parts that consist of amem's hooks: in the client's usual settings, and in its personal ones."""
    if client.plugin:
        return [plugin_part(place_in(edits, client.plugin))]
    return [_hook_part(file, client) for file in _hook_files(edits, client)]


def hook_part(edits: Edits, client: Client) -> Part | None:
    """Returns the part that holds the client's hooks, or else the usual one. It is None if the client has no hooks."""
    parts = hook_parts(edits, client)
    return next((part for part in parts if edits.seems_to_have(part)), parts[0] if parts else None)


def _hook_files(edits: Edits, client: Client) -> list[JsonFile]:
    if not (settings := client.hook_settings):
        return []
    files = [JsonFile(edits, client, settings.file)]
    if settings.file.personal and not edits.in_home:
        files.append(JsonFile(edits, client, settings.file, is_personal=True))
    return files


def _hook_part(file: JsonFile, client: Client) -> Part:
    return Part("hooks", file.path, partial(_without_hooks, file, client))


def plan_hooks(edits: Edits, client: Client) -> None:
    """Plans to add the hooks that are missing, and to remove those that are outdated."""
    if client.plugin:
        plan_plugin(edits, client, plugin_part(place_in(edits, client.plugin)))
    hooks, settings, files = client.hooks, client.hook_settings, _hook_files(edits, client)
    if not (hooks and settings):
        return
    file, events = files[-1] if edits.is_local else files[0], dict(hooks.events)
    part, usual_part = _hook_part(file, client), _hook_part(files[0], client)
    if edits.is_the_teams(part.path) and not edits.seems_to_have(usual_part):
        instead = f"`amem install --global --{client.name}` puts them in your home folder."
        edits.workspace.warn(f"{part.path} is the team's, so {client.title} gets no hooks. {instead}")
    if not edits.may_write(part.path):
        return
    if file is not files[0] and edits.seems_to_have(usual_part):
        # The client runs the hooks of both files, so an event that the usual one has would fire twice.
        for hook in _our_hooks(files[0], client, edits.read(usual_part.path) or ""):
            events.pop(hook.event, None)
    if not events:
        edits.remove(part)
        return
    text = edits.read(part.path) or ""
    items = {
        event: settings.item(f"amem hook {client.name} {event}", settings.tools if kind == TOOL else "")
        for event, kind in events.items()
    }
    commands = {event: _commands_of(_hooks_in(item)[0]) for event, item in items.items()}
    # A hook that is up to date is not rewritten, because Codex asks for approval again when a hook moves or changes.
    while outdated := [hook for hook in _our_hooks(file, client, text) if hook.commands != commands.get(hook.event)]:
        text = jsonc_edit.removed(text, outdated[0].route)
    present = {hook.event for hook in _our_hooks(file, client, text)}
    for event, item in items.items():
        if event not in present:
            route = [*file.hooks, event]
            text = jsonc_edit.appended(file.with_container(text, route, []), route, None, item)
    edits.put(part, text)
    if file.value(text, "disableAllHooks") is True or file.value(text, "hooksConfig", "enabled") is False:
        edits.workspace.warn(f"{edits.shown(part.path)} turns all hooks off, so ours will not run.")


class _Hook(NamedTuple):
    event: str
    # If a hook is alone in its group, this leads to the group, so that both are removed together.
    route: Route
    commands: dict[str, object]


def _our_hooks(file: JsonFile, client: Client, text: str) -> Iterator[_Hook]:
    """Yields each hook of amem's, in the form of this release or of an earlier one."""
    events = file.value(text, *file.hooks)
    for event, items in events.items() if isinstance(events, dict) else ():
        for position, item in enumerate(items if isinstance(items, list) else ()):
            group = _hooks_in(item)
            for position_in_group, commands in enumerate(map(_commands_of, group)):
                if commands and all(_is_our_command(client, line) for line in commands.values()):
                    inner_route = ("hooks", position_in_group) if len(group) > 1 else ()
                    yield _Hook(event, [*file.hooks, event, position, *inner_route], commands)


def _hooks_in(item: object) -> list[object]:
    return item["hooks"] if isinstance(item, dict) and isinstance(item.get("hooks"), list) else [item]


def _commands_of(hook: object) -> dict[str, object]:
    return {key: hook[key] for key in ("command", "bash", "powershell") if isinstance(hook, dict) and key in hook}


def _is_our_command(client: Client, line: object) -> bool:
    call = re.search(rf"amem hook {client.name} \w+", line) if isinstance(line, str) else None
    return call is not None and any(line == form.format(call[0]) for form in EVERY_FORM)


def _without_hooks(file: JsonFile, client: Client, text: str) -> str | None:
    if "amem hook" not in text:
        return text
    rest = text
    while found := list(_our_hooks(file, client, rest)):
        rest = jsonc_edit.removed(rest, found[-1].route)
    return text if rest == text else file.unless_empty(rest)


def server_part(edits: Edits, client: Client) -> Part | None:
    """Returns the part that registers `amem mcp`, or None if amem does not know the client's MCP settings file."""
    if not (path := place_in(edits, client.mcp)):
        return None
    if path.endswith(".toml"):
        return Part("mcp", path, partial(_without_server_table, edits.shown(path)))
    return Part("mcp", path, partial(_without_server, JsonFile(edits, client, client.mcp), client))


def plan_server(edits: Edits, client: Client) -> None:
    """Plans to register `amem mcp`. If the user has their own server named amem, it is kept with a warning."""
    if not (part := server_part(edits, client)):
        edits.workspace.warn(f"Register `amem mcp` with {client.title} by hand: amem does not know where it goes.")
        return
    if edits.is_the_teams(part.path) and not edits.seems_to_have(part):
        command = client.personal_mcp_command or f"amem install --global --{client.name} --mcp"
        edits.workspace.warn(f"{part.path} is the team's, so {client.title} gets no MCP server. Run `{command}`.")
    if not edits.may_write(part.path):
        return
    text, name = edits.read(part.path) or "", edits.shown(part.path)
    key, ours = client.mcp_format.key, client.mcp_format.server
    if part.path.endswith(".toml"):
        server = _toml_server(text, name) or _SERVER
        if _toml_server(text, name) is None:
            edits.put(part, _with_server_table(text, name))
    else:
        file = JsonFile(edits, client, client.mcp)
        text = file.with_container(text, [key], {})
        servers = file.value(text, key)
        server = servers.get("amem", ours)
        if "amem" not in servers:
            edits.put(part, jsonc_edit.appended(text, [key], "amem", ours))
    if server != ours:
        edits.workspace.warn(f"{name} has its own MCP server named amem, which is left as it is.")


def _without_server(file: JsonFile, client: Client, text: str) -> str | None:
    route = [client.mcp_format.key, "amem"]
    if '"amem"' not in text or file.value(text, *route) != client.mcp_format.server:
        return text
    return file.unless_empty(jsonc_edit.removed(text, route))


def toml_server_named(text: str, server: str) -> object:
    """Returns the settings of an MCP server in a TOML file, or None. The parser's errors are not caught."""
    servers = tomllib.loads(plain(text)).get("mcp_servers")
    return servers.get(server) if isinstance(servers, dict) else None


def with_toml_table(text: str, table: str) -> str:
    """Returns the text with `table` appended after a blank line, using the text's own line endings."""
    if text:
        table = ("\n" if text.endswith("\n") else "\n\n") + table
    return text + table.replace("\n", newline_of(text))


def _toml_server(text: str, name: str) -> object:
    """Returns the settings of the server named amem, or None. `name` is the file's name for error messages."""
    try:
        return toml_server_named(text, "amem")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise AmemError(f"{name} is not valid TOML: {error}.", _HINT) from None


def _with_server_table(text: str, name: str) -> str:
    text = with_toml_table(text, _SERVER_TABLE)
    try:
        is_added = _toml_server(text, name) == _SERVER
    except AmemError:
        is_added = False
    if not is_added:
        raise AmemError(
            f"In {name}, mcp_servers cannot take another table.", "Write each server as [mcp_servers.NAME]."
        )
    return text


def _without_server_table(name: str, text: str) -> str | None:
    if "[mcp_servers.amem]" not in text or _toml_server(text, name) != _SERVER:
        return text
    table = r"\r?\n".join(map(re.escape, _SERVER_TABLE.splitlines()))
    return re.sub(rf"(?m)(?:^\r?\n)?^{table}(?:\r?\n|\Z)", "", text, count=1) or None
