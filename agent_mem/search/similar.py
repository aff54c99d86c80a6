"""Finds live entries that say nearly the same as a new one, or the opposite: the user may mean to replace them."""

import json
from typing import NamedTuple

from agent_mem.index.index import Index
from agent_mem.index.rows import JSON_LIST, Row
from agent_mem.index.scope import LIVE, Scope
from agent_mem.index.sources import Sources
from agent_mem.model.entry import Entry
from agent_mem.model.path_scopes import may_overlap
from agent_mem.model.text.opposites import stance_of
from agent_mem.model.text.similarity import ALIKE, resemblance
from agent_mem.search.matching import Matcher
from agent_mem.search.query import any_of, phrase, terms_of

_CANDIDATES, _MAX_RESULTS = 12, 2
# This runs in every `remember`, so it scores far fewer rows than a search may.
_MAX_ROWS_SCORED = 400


class Related(NamedTuple):
    # The closest come first.
    similar: list[Row]
    opposite: list[Row]


def related_to(sources: Sources, entry: Entry, home: Index) -> Related:
    """Returns up to two live entries that resemble `entry`, and up to two that oppose it, where their scopes meet.

    `home` is the index that has the entry itself.
    """
    found = candidates_for(sources, entry.wording, indexed_in=home)
    rows = [row for row in found if row.entry.id != entry.id and may_overlap(entry.scope, row.entry.scope)]
    if not rows:
        return Related([], [])
    scored = sorted(((resemblance(entry.wording, row.entry.wording), row) for row in rows), key=lambda pair: -pair[0])
    stance = stance_of(entry.wording)
    opposite = [row for _, row in scored if any(stance) and stance.opposes(stance_of(row.entry.wording))]
    return Related([row for score, row in scored if score >= ALIKE][:_MAX_RESULTS], opposite[:_MAX_RESULTS])


def candidates_for(sources: Sources, text: str, *, indexed_in: Index | None = None) -> list[Row]:
    """Returns a few live entries of each source that share the text's rarest words, or all of its words."""
    phrases = [word for term in terms_of(text[:1000], 16) for word in term.parts or term.whole[:1]][:24]
    return sources.narrowed(states=LIVE).each(
        lambda index, scope: _candidates_in(index, scope, phrases, is_indexed=index is indexed_in)
    )


def _candidates_in(index: Index, scope: Scope, phrases: list[str], *, is_indexed: bool) -> list[Row]:
    matcher = Matcher(index, scope, _MAX_ROWS_SCORED)
    # If the text is already indexed, a word that is in only one row cannot find another entry.
    shared = [word for word in phrases if matcher.frequency(word) > int(is_indexed)]
    if not shared:
        return []
    rare = matcher.rarest(shared)
    nums = list(matcher.scores(any_of(rare), _CANDIDATES)) if rare else []
    nums += matcher.newest(" AND ".join(map(phrase, shared)), _CANDIDATES)
    return list(index.rows(f"WHERE num IN {JSON_LIST} AND kind != 'session'", [json.dumps(nums)]))
