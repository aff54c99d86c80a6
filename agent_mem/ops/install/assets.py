"""The skill and the slash commands: whole files of ours, which a user may have edited or had first."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.clients.client import Client, Commands
from agent_mem.clients.skill import command_files, skill_files
from agent_mem.errors import AmemError
from agent_mem.model.encoding import plain
from agent_mem.model.markdown.front_matter import front_matter, without_front_matter
from agent_mem.ops.install.client_settings import place_in
from agent_mem.ops.install.edits import Edits, Part
from agent_mem.ops.install.ledger import digest


class Asset(NamedTuple):
    part: Part
    text: str


def skill_assets(edits: Edits, clients: Sequence[Client]) -> list[Asset]:
    folders = dict.fromkeys(place_in(edits, client.skills) for client in clients)
    files = skill_files()
    return [
        _asset(edits, f"{folder}/agent-mem/{name}", data.decode())
        for folder in folders
        if not edits.leads_outside(folder) or edits.may_write(folder)
        for name, data in files.items()
    ]


def command_assets(edits: Edits, clients: Sequence[Client]) -> list[Asset]:
    files = command_files()
    return [
        _asset(edits, f"{folder}/{name.removesuffix('.md')}{commands.suffix}", _converted(data.decode(), commands))
        for client in clients
        if (commands := client.commands) and (folder := place_in(edits, commands.folder))
        for name, data in files.items()
    ]


def _asset(edits: Edits, path: str, text: str) -> Asset:
    def strip(found: str) -> str | None:
        return None if plain(found) == plain(text) or edits.ledger.wrote(edits.key(part), found) else found

    part = Part("file", path, strip)
    return Asset(part, plain(text))


def _converted(text: str, commands: Commands) -> str:
    """From Claude Code's form of a command."""
    text = text.replace("$ARGUMENTS", commands.arguments)
    if commands.suffix != ".toml":
        return text
    fields = {
        "description": front_matter(text).values.get("description", ""),
        "prompt": without_front_matter(text).strip(),
    }
    # A JSON string is a TOML string too.
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())


def plan_assets(edits: Edits, assets: Sequence[Asset], *, force: bool = False) -> None:
    theirs = []
    for part, text in assets:
        if not edits.may_write(part.path):
            continue
        try:
            found = edits.read(part.path)
        except AmemError as error:
            edits.workspace.warn(f"{error} It is left alone.")
            continue
        if found is not None and not edits.has(part) and not force:
            theirs.append(edits.shown(part.path))
            continue
        if found is None or plain(found) != text:
            edits.put(part, text)
        edits.ledger.written[edits.key(part)] = digest(text)
    if theirs:
        edits.workspace.warn(f"Kept your own {', '.join(theirs)}. `amem install --force` puts ours there instead.")
