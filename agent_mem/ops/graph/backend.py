"""Finds the graph to use, and implements `graph connect` and `graph disconnect`.

A graph is identified by its group, which the team shares through the config, and by the server's address, which each
machine sets for itself.
"""

import os
import re
from contextlib import AbstractContextManager, suppress
from typing import Any, NamedTuple

from agent_mem.errors import AmemError
from agent_mem.graph.address import validate_address
from agent_mem.graph.client import Graph, connected
from agent_mem.graph.transport import GraphError
from agent_mem.model.ids import id_from_bytes
from agent_mem.model.locations import CONFIG
from agent_mem.model.settings import typed_value
from agent_mem.store import trust
from agent_mem.store.checkout import find_checkout
from agent_mem.store.local_files import GRAPH, ORIGIN
from agent_mem.store.project.git_index import git_tracks
from agent_mem.store.store import Store
from agent_mem.store.trust import grant_trust, is_trusted, revoke_trust
from agent_mem.workspace.workspace import Workspace

# This is the longest that the graph may delay a command whose main job is something else.
BRIEF_SECONDS = 5.0
_URL_VARIABLE = "AMEM_GRAPHITI_URL"
_CONNECT_HINT = "Run `amem graph connect URL`."


class Backend(NamedTuple):
    url: str
    group: str

    def open(self) -> AbstractContextManager[Graph]:
        return connected(self.url, self.group)

    def open_briefly(self) -> AbstractContextManager[Graph]:
        """Connects with a time limit of `BRIEF_SECONDS` for all calls together."""
        return connected(self.url, self.group, BRIEF_SECONDS)


class Disconnected(NamedTuple):
    # This is the address that was removed, or None if there was none.
    url: str | None


class NoAddressError(AmemError):
    pass


def require_backend(workspace: Workspace) -> Backend:
    """Returns the configured backend.

    Raises an error if it is off, or if its address or group is missing or invalid.
    """
    if not workspace.config.uses_graph:
        raise AmemError("The Graphiti backend is off.", _CONNECT_HINT)
    url = os.environ.get(_URL_VARIABLE) or _saved_address(workspace.store)
    if not url and workspace.store.load_local(GRAPH).get("url"):
        message = f"Ignored .context/.local/{GRAPH}: this copy of the store has no address until you connect it."
        raise NoAddressError(message, _CONNECT_HINT)
    if not url:
        raise NoAddressError("memory.backend is graphiti, but this machine has no address for it.", _CONNECT_HINT)
    if not (group := workspace.config.text("memory.group_id")):
        raise AmemError("memory.backend is graphiti, but there is no valid memory.group_id.", _CONNECT_HINT)
    try:
        return Backend(validate_address(url), group)
    except AmemError as error:
        source = _URL_VARIABLE if os.environ.get(_URL_VARIABLE) else f".context/.local/{GRAPH}"
        raise AmemError(f"{source} does not hold the address of a Graphiti server.", error.hint) from None


def optional_backend(workspace: Workspace) -> Backend | None:
    """Returns the backend, or None with a warning, for commands that can continue without it.

    The warning about a missing address is shown only once, because a teammate may have no server.
    """
    try:
        return require_backend(workspace)
    except NoAddressError as error:
        if not workspace.store.load_sealed(GRAPH).get("told"):
            workspace.store.save_cache(GRAPH, workspace.store.load_local(GRAPH) | {"told": True})
            workspace.warn(f"{error} {error.hint} Until then, memory is local only.")
    except AmemError as error:
        workspace.warn(f"{error} {error.hint}")
    return None


def _saved_address(store: Store) -> str:
    """Returns the address that the user saved for this copy of the store, or "" if there is no trusted one."""
    saved = store.load_local(GRAPH)
    url = str(saved.get("url", ""))
    if not url or is_trusted(store, trust.GRAPH, url):
        return url
    if not _was_connected_here_by_older_release(store, saved):
        return ""
    with suppress(OSError):
        _save_address(store, url)
    return url


def _was_connected_here_by_older_release(store: Store, saved: dict[str, Any]) -> bool:
    """Whether release 1.0, which kept no record of trust, saved this address on this machine.

    Its file is accepted only if the project's git shows that the file did not arrive with a clone.
    """
    return bool(
        saved.keys() == {"url", "store"}
        and saved["store"] == os.path.realpath(store.root)
        and store.load_sealed(ORIGIN).get("is_original")
        and find_checkout(os.path.dirname(store.root))
        and not git_tracks(store.local(GRAPH))
    )


def _save_address(store: Store, url: str) -> None:
    if grant_trust(store, trust.GRAPH, url):
        # Release 1.0 needs the "store" key. The seal distinguishes this file from one that 1.0 wrote.
        store.save_sealed(GRAPH, {"url": url, "store": os.path.realpath(store.root)})


def graph_connect(workspace: Workspace, url: str, group: str | None = None) -> Backend:
    """Saves the address on this machine, and turns the backend on in the config. No entry is sent yet."""
    from agent_mem.model.markdown.config_text import with_values
    from agent_mem.workspace.transaction import changing

    store, url = workspace.store, validate_address(url)
    old_group = workspace.config.text("memory.group_id")
    group = str(typed_value("memory.group_id", group or old_group or _new_group(store)))
    # Trust is recorded first, so that a failure leaves the team's config unchanged.
    if not grant_trust(store, trust.GRAPH, url):
        raise AmemError("The address could not be saved.", f"{_URL_VARIABLE} gives it without a record.")
    with changing(workspace, "config") as change:
        change.subject = f"config: memory.backend = graphiti, in the group {group}"
        values = {"memory.backend": "graphiti", "memory.group_id": group}
        change.draft.write(CONFIG, with_values(change.draft.text(CONFIG), values))
    _save_address(store, url)
    if old_group not in ("", group):
        workspace.warn(f"Episodes that were sent to the group {old_group} stay there.")
    if os.environ.get(_URL_VARIABLE, url) not in ("", url):
        workspace.warn(f"{_URL_VARIABLE} is set, and comes before this address.")
    backend = Backend(url, group)
    try:
        with backend.open_briefly() as graph:
            graph.check()
    except GraphError as error:
        workspace.warn(f"{error} The address is saved all the same.")
    return backend


def graph_disconnect(workspace: Workspace) -> Disconnected:
    """Removes this machine's saved address. The config and the graph are not changed."""
    url = _saved_address(workspace.store)
    if url:
        workspace.store.save_sealed(GRAPH, {"told": True})
        revoke_trust(workspace.store, trust.GRAPH)
    if os.environ.get(_URL_VARIABLE):
        workspace.warn(f"{_URL_VARIABLE} is set, and still gives an address.")
    return Disconnected(url or None)


def _new_group(store: Store) -> str:
    """Returns a group id made from the project's name. A random suffix separates projects with the same name."""
    words = re.findall("[a-z0-9]+", os.path.basename(store.project).lower())
    return f"{'_'.join(words)[:40] or 'project'}_{id_from_bytes(os.urandom(8))}"
