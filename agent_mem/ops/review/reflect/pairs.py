"""Finds pairs of live entries that probably repeat or contradict each other."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.index.rows import Row
from agent_mem.index.scope import LIVE, Scope, select
from agent_mem.model.entry import Entry
from agent_mem.model.path_scopes import may_overlap
from agent_mem.model.text.similar_pairs import find_similar_pairs
from agent_mem.ops.review.reflect.history import read_sections, saved_reflections
from agent_mem.ops.review.reflect.parse import Item
from agent_mem.ops.review.reflect.size_limits import Brief, brief_of
from agent_mem.workspace.workspace import Workspace


class AlikePair(NamedTuple):
    older: Row
    newer: Row
    resemblance: float
    # This is "duplicate" or "contradiction"
    relation: str
    reason: str


class BriefPair(NamedTuple):
    older: Brief
    newer: Brief
    resemblance: float
    reason: str


def live_rows(workspace: Workspace) -> list[Row]:
    """Returns the current branch's live entries, oldest first."""
    return select(workspace.index, Scope(workspace.branch, LIVE))


def alike_pairs(workspace: Workspace, rows: Sequence[Row] | None = None, *, stale: bool = False) -> list[AlikePair]:
    """Returns the likely duplicates and contradictions among `rows`, newest first.

    `rows` must be oldest first, and defaults to the current branch's live entries. Entries marked stale have already
    been dealt with, so they are compared only if `stale` is set. Session summaries and finished tasks state no current
    fact, so they are never compared. Nor are entries for different paths, or those that a reflection called compatible.
    """
    if rows is None:
        rows = live_rows(workspace)
    claims = [
        row
        for row in rows
        if row.entry.kind != "session"
        and not row.entry.done
        and (stale or not row.entry.stale)
        and not row.entry.has_expired(workspace.now)
    ]
    pairs = find_similar_pairs([row.entry.wording for row in claims])
    groups = _compatible_groups(workspace) if pairs else []

    def is_worth_showing(older: Entry, newer: Entry) -> bool:
        return may_overlap(older.scope, newer.scope) and not any({older.id, newer.id} <= group for group in groups)

    return [
        AlikePair(claims[earlier], claims[later], round(score, 2), relation, reason)
        for earlier, later, score, relation, reason in reversed(pairs)
        if is_worth_showing(claims[earlier].entry, claims[later].entry)
    ]


def _compatible_groups(workspace: Workspace) -> list[set[str]]:
    """Returns the ids of each item under Not Contradictions, in every saved reflection."""
    reflections = (read_sections(workspace, path) for path in saved_reflections(workspace))
    return [ids_in(workspace, item) for sections in reflections for item in sections.get("compatible", [])]


def ids_in(workspace: Workspace, item: Item) -> set[str]:
    """Returns the ids of the entries that an item of a reflection names."""
    return set(filter(workspace.index.has_id, re.findall(r"[a-z0-9]{4,40}", item.text)))


def brief_pair(pair: AlikePair) -> BriefPair:
    """Returns the pair with both entries in short form."""
    return BriefPair(brief_of(pair.older, 140), brief_of(pair.newer, 140), pair.resemblance, pair.reason)
