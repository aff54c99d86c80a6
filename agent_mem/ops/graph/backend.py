"""Which graph: the group, which the team shares through the config, and the address, which only this machine gives."""

import os
import re
from contextlib import AbstractContextManager, suppress
from typing import Any, NamedTuple

from agent_mem.errors import AmemError
from agent_mem.graph.address import checked_address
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

# All that the graph may add to a command that is about something else.
BRIEF_SECONDS = 5.0
_VARIABLE = "AMEM_GRAPHITI_URL"
_CONNECT = "Run `amem graph connect URL`."


class Backend(NamedTuple):
    url: str
    group: str

    def open(self) -> AbstractContextManager[Graph]:
        return connected(self.url, self.group)

    def open_briefly(self) -> AbstractContextManager[Graph]:
        return connected(self.url, self.group, BRIEF_SECONDS)


class Disconnected(NamedTuple):
    # None when there was no address.
    url: str | None


class NoAddressError(AmemError):
    pass


def require_backend(workspace: Workspace) -> Backend:
    if not workspace.config.uses_graph:
        raise AmemError("The Graphiti backend is off.", _CONNECT)
    url = os.environ.get(_VARIABLE) or _saved_address(workspace.store)
    if not url and workspace.store.load_local(GRAPH).get("url"):
        message = f"Ignored .context/.local/{GRAPH}: this copy of the store has no address until you connect it."
        raise NoAddressError(message, _CONNECT)
    if not url:
        raise NoAddressError("memory.backend is graphiti, but this machine has no address for it.", _CONNECT)
    if not (group := workspace.config.text("memory.group_id")):
        raise AmemError("memory.backend is graphiti, but there is no valid memory.group_id.", _CONNECT)
    try:
        return Backend(checked_address(url), group)
    except AmemError as error:
        source = _VARIABLE if os.environ.get(_VARIABLE) else f".context/.local/{GRAPH}"
        raise AmemError(f"{source} does not hold the address of a Graphiti server.", error.hint) from None


def optional_backend(workspace: Workspace) -> Backend | None:
    """For commands that go on without it. A teammate who has no server is told once."""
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
    """Release 1.0 kept no record of trust. Its file counts if the project's git shows that no clone brought it."""
    return bool(
        saved.keys() == {"url", "store"}
        and saved["store"] == os.path.realpath(store.root)
        and store.load_sealed(ORIGIN).get("is_original")
        and find_checkout(os.path.dirname(store.root))
        and not git_tracks(store.local(GRAPH))
    )


def _save_address(store: Store, url: str) -> None:
    if grant_trust(store, trust.GRAPH, url):
        # Release 1.0 reads "store", and the seal tells its files from ours.
        store.save_sealed(GRAPH, {"url": url, "store": os.path.realpath(store.root)})


def graph_connect(workspace: Workspace, url: str, group: str | None = None) -> Backend:
    """Keep the address on this machine, and switch the backend on in the config. No entry is sent yet."""
    from agent_mem.model.markdown.config_text import with_values
    from agent_mem.workspace.transaction import changing

    store, url = workspace.store, checked_address(url)
    old_group = workspace.config.text("memory.group_id")
    group = str(typed_value("memory.group_id", group or old_group or _new_group(store)))
    # This comes first, so that a failure leaves the team's config as it was.
    if not grant_trust(store, trust.GRAPH, url):
        raise AmemError("The address could not be saved.", f"{_VARIABLE} gives it without a record.")
    with changing(workspace, "config") as change:
        change.subject = f"config: memory.backend = graphiti, in the group {group}"
        values = {"memory.backend": "graphiti", "memory.group_id": group}
        change.draft.write(CONFIG, with_values(change.draft.text(CONFIG), values))
    _save_address(store, url)
    if old_group not in ("", group):
        workspace.warn(f"Episodes that were sent to the group {old_group} stay there.")
    if os.environ.get(_VARIABLE, url) not in ("", url):
        workspace.warn(f"{_VARIABLE} is set, and comes before this address.")
    backend = Backend(url, group)
    try:
        with backend.open_briefly() as graph:
            graph.check()
    except GraphError as error:
        workspace.warn(f"{error} The address is saved all the same.")
    return backend


def graph_disconnect(workspace: Workspace) -> Disconnected:
    """Drop this machine's address. The config and the graph stay as they are."""
    url = _saved_address(workspace.store)
    if url:
        workspace.store.save_sealed(GRAPH, {"told": True})
        revoke_trust(workspace.store, trust.GRAPH)
    if os.environ.get(_VARIABLE):
        workspace.warn(f"{_VARIABLE} is set, and still gives an address.")
    return Disconnected(url or None)


def _new_group(store: Store) -> str:
    """The random part keeps apart two projects of one name."""
    words = re.findall("[a-z0-9]+", os.path.basename(store.project).lower())
    return f"{'_'.join(words)[:40] or 'project'}_{id_from_bytes(os.urandom(8))}"
