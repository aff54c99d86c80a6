"""Finds pairs of live entries that probably repeat or contradict each other."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.index.rows import Row
from agent_mem.index.scope import LIVE, Scope, select
from agent_mem.model.text.similar_pairs import find_similar_pairs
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
    fact, so they are never compared.
    """
    if rows is None:
        rows = live_rows(workspace)
    claims = [
        row for row in rows if row.entry.kind != "session" and not row.entry.done and (stale or not row.entry.stale)
    ]
    pairs = find_similar_pairs([row.entry.wording for row in claims])
    return [
        AlikePair(claims[earlier], claims[later], round(score, 2), relation, reason)
        for earlier, later, score, relation, reason in reversed(pairs)
    ]


def brief_pair(pair: AlikePair) -> BriefPair:
    """Returns the pair with both entries in short form."""
    return BriefPair(brief_of(pair.older, 140), brief_of(pair.newer, 140), pair.resemblance, pair.reason)
