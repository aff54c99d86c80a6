"""`entities`, `entity` and `get`: the store by what its entries are about."""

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

_RELATED = 12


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
    # With the number of entries that they share.
    related: list[Counted]


class TopicMemory(NamedTuple):
    topic: str
    results: list[Record]
    lessons: list[Record]
    total: int
    # True when no entry has the topic, so that these are a search's results.
    searched: bool


def entities(workspace: Workspace, limit: int = 30) -> Entities:
    """What the live entries are about, the most frequent first."""
    limit, _ = checked_page(limit, 0)
    every = top_topics(workspace.index, workspace.branch)
    return Entities([Counted(*topic) for topic in every[:limit]], len(every))


def entity(workspace: Workspace, name: str, limit: int = 10) -> Entity:
    """The live entries about `name`, and the entities that occur with it."""
    limit, _ = checked_page(limit, 0)
    scope, index = _about(workspace, name, LIVE), workspace.index
    if not (total := count(index, scope)):
        raise AmemError(f'Entity "{scope.topic[:60]}" not found.', _did_you_mean(workspace, scope.topic))
    shared = count_topics(index, scope)
    del shared[scope.topic]
    related = sorted(map(Counted._make, shared.items()), key=lambda other: (-other.entries, other.name))
    return Entity(scope.topic, _foremost(workspace, scope, limit), total, related[:_RELATED])


def get(workspace: Workspace, topic: str, limit: int = 10, *, progress: Progress | None = None) -> TopicMemory:
    """Up to `limit` entries about `topic`, and as many lessons. Where there are none, a search for it."""
    limit, _ = checked_page(limit, 0)
    scope = _about(workspace, topic, CURRENT)
    if total := count(workspace.index, scope):
        others, lessons = (_foremost(workspace, scope, limit, is_lesson) for is_lesson in (False, True))
        return TopicMemory(scope.topic, others, lessons, total, False)
    hits = search(workspace, topic, limit, progress=progress)
    others, lessons = [hit for hit in hits if hit.kind != "lesson"], [hit for hit in hits if hit.kind == "lesson"]
    return TopicMemory(scope.topic, others, lessons, hits.total, True)


def _about(workspace: Workspace, name: str, states: tuple[str, ...]) -> Scope:
    if not (key := topic_key(without_surrogates(name))):
        raise AmemError("The name is empty.", "`amem entities` lists the names.")
    return Scope(workspace.branch, states, topic=key)


def _foremost(workspace: Workspace, scope: Scope, limit: int, lessons: bool | None = None) -> list[Record]:
    rows = foremost(workspace.index, scope, limit, lessons=lessons)
    if rows:
        count_uses(workspace.store, [row.entry.id for row in rows[:100]])
    return records(workspace, rows)


def _did_you_mean(workspace: Workspace, key: str) -> str:
    from difflib import get_close_matches

    names = [name for name, _ in top_topics(workspace.index, workspace.branch)]
    near = [name for name in names if key in name][:3] or get_close_matches(key[:60], names, 3, 0.75)
    advice = "`amem entities` lists them, and `amem get` also searches the text."
    return f"Did you mean {' or '.join(map(repr, near))}? {advice}" if near else advice
