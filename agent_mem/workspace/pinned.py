"""The text of pinned files and other prose, as a model gets it."""

from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.markdown.front_matter import without_front_matter
from agent_mem.model.paths import is_hidden
from agent_mem.model.secrets.redaction import masked
from agent_mem.workspace.workspace import Workspace


class Pinned(NamedTuple):
    path: str
    text: str


def prose_of(workspace: Workspace, path: str) -> str:
    try:
        return without_front_matter(workspace.store.text(path)).strip()
    except AmemError as error:
        workspace.warn(f"{error} {error.hint} It is left out.")
        return ""


def pinned_files(workspace: Workspace) -> list[Pinned]:
    """Without front matter, and with an entry's comment cut down to its id."""
    found = []
    for path in workspace.store.scan("system/"):
        if not is_hidden(path) and (text := prose_of(workspace, path)):
            if "<!-- id:" in text:
                import re

                text = re.sub(r"<!-- (?:id:(\w+)|note )[^<>\n]*-->", lambda found: f"[{found[1] or 'note'}]", text)
            found.append(Pinned(path, masked(text)))
    return found
