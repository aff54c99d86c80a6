"""Searches the graph: its facts for `recall`, and its entities for `graph nodes`."""

from contextlib import suppress
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.graph.client import Edge, Node
from agent_mem.graph.episodes import parse_version_name
from agent_mem.graph.transport import GraphError
from agent_mem.index.lookups import rows_with_ids
from agent_mem.index.scope import ANY_STATE, Scope
from agent_mem.model import limits, times
from agent_mem.model.encoding import without_surrogates
from agent_mem.model.secrets.redaction import redact
from agent_mem.ops.graph.backend import optional_backend, require_backend
from agent_mem.ops.graph.delivery_log import Deliveries, load_deliveries
from agent_mem.ops.graph.outbox import Outbox
from agent_mem.workspace.workspace import Workspace

_MAX_FACTS = 10
_MAX_SOURCES = 100


class Fact(NamedTuple):
    text: str
    # This is False once the fact's end date has passed, or if every entry that states it is superseded.
    current: bool
    valid_from: str | None
    valid_until: str | None
    # These are the fact's sources: the ids of amem's entries, and the names of episodes that amem did not send.
    entries: list[str]
    episodes: list[str]


class Nodes(NamedTuple):
    query: str
    nodes: list[Node]


def facts_about(workspace: Workspace, query: str, limit: int) -> list[Fact] | None:
    """Returns the facts that match the query, current ones first, or None if the graph is not available."""
    if not (backend := optional_backend(workspace)):
        return None
    deliveries = load_deliveries(workspace.store, backend)
    names = {delivery.uuid: name for name, delivery in deliveries.items()}
    try:
        with backend.open_briefly() as graph:
            edges = graph.facts(redact(query).text, min(limit, _MAX_FACTS))
            if any(uuid not in names for edge in edges for uuid in edge.episodes):
                names |= {episode.uuid: episode.name for episode in graph.episodes()}
    except GraphError as error:
        workspace.warn(f"{error} These results are local only.")
        return None
    facts = (_fact(workspace, edge, names, deliveries) for edge in edges if edge.fact)
    return sorted(filter(None, facts), key=lambda fact: not fact.current)


def _fact(workspace: Workspace, edge: Edge, names: dict[str, str], deliveries: Deliveries) -> Fact | None:
    """Converts an edge of the graph to a fact.

    Returns None if all its sources were forgotten or reworded here, even if they have not been deleted from the graph
    yet.
    """
    sources = [names[uuid] for uuid in edge.episodes if uuid in names][-_MAX_SOURCES:]
    foreign_episodes = [name for name in sources if not parse_version_name(name)]
    versions = list(filter(None, map(parse_version_name, sources)))
    rows = rows_with_ids(workspace.index, Scope(workspace.branch, ANY_STATE), (version.id for version in versions))
    outbox = Outbox(rows, workspace.store.purged_ids(), deliveries)
    ids = list(dict.fromkeys(version.id for version in versions if not outbox.is_obsolete(version)))
    if sources and not (ids or foreign_episodes):
        return None
    is_superseded = (
        bool(ids) and not foreign_episodes and set(ids) <= {row.entry.id for row in rows if row.entry.superseded}
    )
    start, end = _iso_or_none(edge.valid_at), _iso_or_none(edge.invalid_at) or _iso_or_none(edge.expired_at)
    has_ended = bool(end and times.from_iso(end) <= workspace.now)
    return Fact(edge.fact, not (has_ended or is_superseded), start, end, ids, foreign_episodes)


def _iso_or_none(text: str) -> str | None:
    with suppress(AmemError, ValueError, OverflowError):
        return times.iso(times.from_iso(text))
    return None


def graph_nodes(workspace: Workspace, query: str, limit: int = 10) -> Nodes:
    """Returns the graph's entities that best match `query`."""
    if not query.strip() or limit < 1:
        raise AmemError("Give a query, and a limit of 1 or more.", "Usage: amem graph nodes WORDS")
    limits.check_size("The query", len(query), limits.ENTRY_BYTES, "Search for a few words.")
    query = without_surrogates(query)
    with require_backend(workspace).open_briefly() as graph:
        return Nodes(query, graph.nodes(redact(query).text, limit))
