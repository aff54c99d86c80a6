"""Installs the skill and the slash commands.

Each is a whole file that amem writes. The user may have edited it, or may have had a file of that name first.
"""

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
from agent_mem.ops.install.released_assets import RELEASED_DIGESTS

# These commands are no longer installed. Several agents have a `/context` built in.
_RETIRED_COMMANDS = ("context",)


class Asset(NamedTuple):
    """One file of the skill or one slash command, with the text to install, or None if it is retired."""

    part: Part
    text: str | None


def skill_assets(edits: Edits, clients: Sequence[Client]) -> list[Asset]:
    folders = dict.fromkeys(place_in(edits, client.skills) for client in clients)
    files = skill_files()
    return [
        _asset(edits, f"{folder}/agent-mem/{name}", data.decode())
        for folder in folders
        if edits.stays_inside(folder)
        for name, data in files.items()
    ]


def command_assets(edits: Edits, clients: Sequence[Client]) -> list[Asset]:
    files, assets = command_files(), []
    for client in clients:
        if (commands := client.commands) and (folder := place_in(edits, commands.folder)):
            for name, data in files.items():
                path = f"{folder}/{name.removesuffix('.md')}{commands.suffix}"
                assets.append(_asset(edits, path, _convert_command(data.decode(), commands)))
            assets += [_asset(edits, f"{folder}/{name}{commands.suffix}", None) for name in _RETIRED_COMMANDS]
    return assets


def _asset(edits: Edits, path: str, text: str | None) -> Asset:
    text = text and plain(text)

    def strip(current: str) -> str | None:
        # The file is ours if it has this release's text, or the text that an earlier install wrote.
        is_known = plain(current) == text or digest(plain(current)) in RELEASED_DIGESTS
        return None if is_known or edits.ledger.wrote(edits.key(part), current) else current

    part = Part("file", path, strip)
    return Asset(part, text)


def _convert_command(text: str, commands: Commands) -> str:
    """Converts a slash command from Claude Code's format to the format that `commands` describes."""
    text = text.replace("$ARGUMENTS", commands.arguments)
    if commands.suffix != ".toml":
        return text
    fields = {
        "description": front_matter(text).values.get("description", ""),
        "prompt": without_front_matter(text).strip(),
    }
    # A JSON string is also a valid TOML string.
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())


def plan_assets(edits: Edits, assets: Sequence[Asset], *, force: bool = False) -> None:
    """Plans to write the assets, and to remove the retired ones.

    A file that the user wrote or edited is kept with a warning. `force` replaces it, but never removes it.
    """
    user_files = []
    for part, text in assets:
        if text is None:
            if edits.seems_to_have(part) and edits.may_write(part.path):
                edits.remove(part)
            continue
        if not edits.may_write(part.path):
            continue
        try:
            current = edits.read(part.path)
        except AmemError as error:
            edits.workspace.warn(f"{error} It is left alone.")
            continue
        if current is not None and not edits.has(part) and not force:
            user_files.append(edits.shown(part.path))
            continue
        if current is None or plain(current) != text:
            edits.put(part, text)
        elif edits.is_local:
            edits.excluded.add(edits.resolve(part.path))
        edits.ledger.written[edits.key(part)] = digest(text)
    if user_files:
        edits.workspace.warn(f"Kept your own {', '.join(user_files)}. `amem install --force` puts ours there instead.")
