"""`entities`, `entity` and `get`: browsing entries by topic. An entity and a topic are the same thing."""

from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.listings import count_topics, foremost
from agent_mem.index.scope import CURRENT, LIVE, Scope, count
from agent_mem.index.tallies import top_topics
from agent_mem.index.uses import count_uses
from agent_mem.model.encoding import without_surrogates
from agent_mem.model.text.topics import topic_key
from agent_mem.ops.find.search import Progress, checked_page, search
from agent_mem.workspace.lookup import records
from agent_mem.workspace.records import Record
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
    topics = top_topics(workspace.index, workspace.branch)
    return Entities([Counted(*topic) for topic in topics[:limit]], len(topics))


def entity(workspace: Workspace, name: str, limit: int = 10) -> Entity:
    """Returns the live entries about the topic `name`, and the other topics that those entries have.

    It raises `AmemError` if no live entry has the topic. `entities` lists the names.
    """
    limit, _ = checked_page(limit, 0)
    scope, index = _topic_scope(workspace, name, LIVE), workspace.index
    if not (total := count(index, scope)):
        raise AmemError(f'Entity "{scope.topic[:60]}" not found.', _did_you_mean(workspace, scope.topic))
    shared = count_topics(index, scope)
    del shared[scope.topic]
    related = sorted(map(Counted._make, shared.items()), key=lambda other: (-other.entries, other.name))
    return Entity(scope.topic, _top_records(workspace, scope, limit), total, related[:_MAX_RELATED])


def get(workspace: Workspace, topic: str, limit: int = 10, *, progress: Progress | None = None) -> TopicMemory:
    """Returns up to `limit` lessons about `topic`, and up to `limit` other entries about it.

    If no entry has the topic, it falls back to a text search and sets `searched` in the result.
    """
    limit, _ = checked_page(limit, 0)
    scope = _topic_scope(workspace, topic, CURRENT)
    if total := count(workspace.index, scope):
        others = _top_records(workspace, scope, limit, lessons=False)
        lessons = _top_records(workspace, scope, limit, lessons=True)
        return TopicMemory(scope.topic, others, lessons, total, False)
    hits = search(workspace, topic, limit, progress=progress)
    others = [hit for hit in hits if hit.kind != "lesson"]
    lessons = [hit for hit in hits if hit.kind == "lesson"]
    return TopicMemory(scope.topic, others, lessons, hits.total, True)


def _topic_scope(workspace: Workspace, name: str, states: tuple[str, ...]) -> Scope:
    if not (key := topic_key(without_surrogates(name))):
        raise AmemError("The name is empty.", "`amem entities` lists the names.")
    return Scope(workspace.branch, states, topic=key)


def _top_records(workspace: Workspace, scope: Scope, limit: int, lessons: bool | None = None) -> list[Record]:
    """Returns the most important entries of the scope, and counts one use for each of the first 100."""
    rows = foremost(workspace.index, scope, limit, lessons=lessons)
    if rows:
        count_uses(workspace.store, [row.entry.id for row in rows[:100]])
    return records(workspace, rows)


def _did_you_mean(workspace: Workspace, key: str) -> str:
    """Returns the hint for an unknown topic, with up to three similar names."""
    from difflib import get_close_matches

    names = [name for name, _ in top_topics(workspace.index, workspace.branch)]
    similar = [name for name in names if key in name][:3] or get_close_matches(key[:60], names, 3, 0.75)
    advice = "`amem entities` lists them, and `amem get` also searches the text."
    return f"Did you mean {' or '.join(map(repr, similar))}? {advice}" if similar else advice
