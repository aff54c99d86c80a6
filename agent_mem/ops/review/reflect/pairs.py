"""Live entries that probably repeat or contradict each other."""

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
    # "duplicate" or "contradiction"
    relation: str
    reason: str


class BriefPair(NamedTuple):
    older: Brief
    newer: Brief
    resemblance: float
    reason: str


def live_rows(workspace: Workspace) -> list[Row]:
    """Oldest first."""
    return select(workspace.index, Scope(workspace.branch, LIVE))


def alike_pairs(workspace: Workspace, rows: Sequence[Row] | None = None, *, stale: bool = False) -> list[AlikePair]:
    """Newest first. `rows`, oldest first, are the branch's live entries unless given.

    Entries marked stale have been dealt with, and count only with `stale`. Sessions and finished tasks claim nothing.
    """
    claims = [
        row
        for row in (live_rows(workspace) if rows is None else rows)
        if row.entry.kind != "session" and not row.entry.done and (stale or not row.entry.stale)
    ]
    return [
        AlikePair(claims[earlier], claims[later], round(score, 2), relation, reason)
        for earlier, later, score, relation, reason in reversed(
            find_similar_pairs([row.entry.wording for row in claims])
        )
    ]


def brief_pair(pair: AlikePair) -> BriefPair:
    return BriefPair(brief_of(pair.older, 140), brief_of(pair.newer, 140), pair.resemblance, pair.reason)
