"""Finds live entries that say nearly the same as a new one, since the user may have meant to replace them."""

import json

from agent_mem.index.index import Index
from agent_mem.index.rows import JSON_LIST, Row
from agent_mem.index.scope import LIVE, Scope
from agent_mem.model.entry import Entry
from agent_mem.model.text.similarity import ALIKE, resemblance
from agent_mem.search.matching import Matcher
from agent_mem.search.query import any_of, phrase, terms_of

_CANDIDATES, _MAX_RESULTS = 8, 2
# This runs in every `remember`, so it scores far fewer rows than a search may.
_MAX_ROWS_SCORED = 400


def resembling(index: Index, branch: str, entry: Entry) -> list[Row]:
    """Returns up to two live entries that are most similar to `entry`, the closest first."""
    matcher = Matcher(index, Scope(branch, LIVE), _MAX_ROWS_SCORED)
    phrases = [text for term in terms_of(entry.wording[:1000], 16) for text in term.parts or term.whole[:1]][:24]
    # The new entry is already indexed, so a word that is in only one row cannot find another entry.
    shared = [text for text in phrases if matcher.frequency(text) > 1]
    if not shared:
        return []
    rare = matcher.rarest(shared)
    nums = list(matcher.scores(any_of(rare), _CANDIDATES)) if rare else []
    nums += matcher.newest(" AND ".join(map(phrase, shared)), _CANDIDATES)
    rows = index.rows(f"WHERE num IN {JSON_LIST} AND id != ?", [json.dumps(nums), entry.id])
    scored = [(resemblance(entry.wording, row.entry.wording), row) for row in rows if row.entry.kind != "session"]
    return [row for score, row in sorted(scored, key=lambda pair: -pair[0]) if score >= ALIKE][:_MAX_RESULTS]
