"""`entities`, `entity` and `get`: browsing entries by topic. An entity and a topic are the same thing."""

from collections import Counter
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.listings import count_topics, foremost
from agent_mem.index.scope import CURRENT, LIVE, Scope
from agent_mem.index.sources import Sources
from agent_mem.index.tallies import topic_counts
from agent_mem.index.uses import count_uses
from agent_mem.model.encoding import without_surrogates
from agent_mem.model.entry import IMPORTANCES
from agent_mem.model.text.topics import topic_key
from agent_mem.ops.find.search import Progress, checked_page, search
from agent_mem.workspace.lookup import records
from agent_mem.workspace.records import Record
from agent_mem.workspace.sources import sources_for
from agent_mem.workspace.workspace import Workspace

_MAX_RELATED = 12


class Counted(NamedTuple):
    name: str
    entries: int


class Entities(NamedTuple):
    entities: list[Counted]
    total: int


class Entity(NamedTuple):
    name: str
    results: list[Record]
    total: int
    # Each related entity comes with the number of entries that mention both.
    related: list[Counted]


class TopicMemory(NamedTuple):
    topic: str
    results: list[Record]
    lessons: list[Record]
    total: int
    # Whether the results come from a text search, because no entry has the topic.
    searched: bool


def entities(workspace: Workspace, limit: int = 30) -> Entities:
    """Lists the topics of the live entries, most frequent first, each with its number of entries."""
    limit, _ = checked_page(limit, 0)
    topics = topic_counts(sources_for(workspace, Scope(workspace.branch, LIVE)))
    return Entities([Counted(*topic) for topic in topics[:limit]], len(topics))


def entity(workspace: Workspace, name: str, limit: int = 10) -> Entity:
    """Returns the live entries about the topic `name`, and the other topics that those entries have.

    It raises `AmemError` if no live entry has the topic. `entities` lists the names.
    """
    limit, _ = checked_page(limit, 0)
    scope = _topic_scope(workspace, name, LIVE)
    sources = sources_for(workspace, scope)
    if not (total := sources.count()):
        raise AmemError(f'Entity "{scope.topic[:60]}" not found.', _did_you_mean(workspace, scope.topic))
    shared = sum((count_topics(index, own) for _, index, own in sources), Counter[str]())
    del shared[scope.topic]
    related = sorted(map(Counted._make, shared.items()), key=lambda other: (-other.entries, other.name))
    return Entity(scope.topic, _top_records(workspace, sources, limit), total, related[:_MAX_RELATED])


def get(workspace: Workspace, topic: str, limit: int = 10, *, progress: Progress | None = None) -> TopicMemory:
    """Returns up to `limit` lessons about `topic`, and up to `limit` other entries about it.

    If no entry has the topic, it falls back to a text search and sets `searched` in the result.
    """
    limit, _ = checked_page(limit, 0)
    scope = _topic_scope(workspace, topic, CURRENT)
    sources = sources_for(workspace, scope)
    if total := sources.count():
        others = _top_records(workspace, sources, limit, lessons=False)
        lessons = _top_records(workspace, sources, limit, lessons=True)
        return TopicMemory(scope.topic, others, lessons, total, False)
    hits = search(workspace, topic, limit, progress=progress)
    others = [hit for hit in hits if hit.kind != "lesson"]
    lessons = [hit for hit in hits if hit.kind == "lesson"]
    return TopicMemory(scope.topic, others, lessons, hits.total, True)


def _topic_scope(workspace: Workspace, name: str, states: tuple[str, ...]) -> Scope:
    if not (key := topic_key(without_surrogates(name))):
        raise AmemError("The name is empty.", "`amem entities` lists the names.")
    return Scope(workspace.branch, states, topic=key)


def _top_records(workspace: Workspace, sources: Sources, limit: int, lessons: bool | None = None) -> list[Record]:
    """Returns the most important entries of the scope, and counts one use for each of the first 100."""
    found = sources.each(lambda index, scope: foremost(index, scope, limit, lessons=lessons))
    rows = sorted(
        found, key=lambda row: (row.entry.state != "live", IMPORTANCES.index(row.entry.importance), -row.entry.created)
    )[:limit]
    if rows:
        count_uses(workspace.store, [row.entry.id for row in rows[:100]])
    return records(workspace, rows)


def _did_you_mean(workspace: Workspace, key: str) -> str:
    """Returns the hint for an unknown topic, with up to three similar names."""
    from difflib import get_close_matches

    names = [name for name, _ in topic_counts(sources_for(workspace, Scope(workspace.branch, LIVE)))]
    similar = [name for name in names if key in name][:3] or get_close_matches(key[:60], names, 3, 0.75)
    advice = "`amem entities` lists them, and `amem get` also searches the text."
    return f"Did you mean {' or '.join(map(repr, similar))}? {advice}" if similar else advice
