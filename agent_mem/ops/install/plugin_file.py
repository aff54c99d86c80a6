"""Installs the plugin that runs amem's hooks in an agent that has no command hooks, such as OpenCode."""

from agent_mem.clients.client import Client
from agent_mem.clients.skill import plugin_source
from agent_mem.model.encoding import plain
from agent_mem.ops.install.edits import Edits, Part

# Every release's plugin starts with this, so a teammate's older copy is recognised without the ledger.
_FIRST_WORDS = "// amem's hooks for "


def plugin_part(path: str) -> Part:
    return Part("hooks", path, lambda text: None if plain(text).startswith(_FIRST_WORDS) else text)


def plan_plugin(edits: Edits, client: Client, part: Part) -> None:
    """Plans to write this release's plugin. The user's own file of that name is kept with a warning."""
    if not edits.may_write(part.path):
        return
    current, text = edits.read(part.path), plain(plugin_source(client.name))
    if current is not None and not edits.has(part):
        edits.workspace.warn(f"{edits.shown(part.path)} is not amem's, so {client.title} gets no hooks. Rename it.")
    else:
        # A copy that differs only in its line ends, as after a checkout on Windows, is up to date.
        edits.put(part, current if current and plain(current) == text else text)
