"""What the store knows of an entry beyond its own words: its session, author, date, importance and state."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from agent_mem.index.index import Index
from agent_mem.index.rows import JSON_LIST, PROSE
from agent_mem.model.times import DAY, HOUR
from agent_mem.search.authors import name_words
from agent_mem.search.dates import Span

Scores = dict[int, float]

# How much a word counts for the entries saved just after the one that has it, and just before.
_AFTER, _BEFORE = (0.7, 0.5), (0.3, 0.3)
# What follows a question is likely its answer, and the question itself answers nothing.
_AFTER_A_QUESTION, _QUESTION = 0.9, 0.85
_SESSION, _AUTHOR = 0.5, 1.6
# BM25 favours short texts more than a reader does: a longer one has more to say.
_LENGTH_POWER, _FULL_LENGTH = 0.3, 300
_IMPORTANCES = (1.15, 1.08, 1.0, 0.92)
_NOT_LIVE = 0.9
# Things are often written down some days after they happen.
DATE_LAG = 7 * DAY


class Traits(NamedTuple):
    num: int
    session: str
    created: int
    author: str
    importance: int
    is_live_entry: bool
    size: int
    asks: bool


def traits_of(index: Index, nums: Iterable[int]) -> dict[int, Traits]:
    columns = f"num, session, created, author, importance, state = 'live' AND kind != '{PROSE}', size, asks"
    query = f"SELECT {columns} FROM rows WHERE num IN {JSON_LIST}"
    return {row[0]: Traits._make(row) for row in index.database.execute(query, [json.dumps(list(nums))])}


def neighbours(index: Index, entry: Traits) -> Scores:
    """Those saved around it in its session, each with its share. Without a session, neighbours are unrelated."""
    shares: Scores = {}
    after = (_AFTER_A_QUESTION if entry.asks else _AFTER[0], *_AFTER[1:])
    for side, order, weights in ((">", "ASC", after), ("<", "DESC", _BEFORE)) if entry.session else ():
        query = (
            "SELECT num FROM rows WHERE session != '' AND session = ? AND created BETWEEN ? AND ? "
            f"AND (created != ? OR num {side} ?) ORDER BY created {order}, num {order} LIMIT {len(weights)}"
        )
        span = sorted((entry.created, entry.created + (HOUR if side == ">" else -HOUR)))
        near = index.database.execute(query, [entry.session, *span, entry.created, entry.num])
        shares |= {num: weight for (num,), weight in zip(near, weights, strict=False)}
    return shares


def in_context(by_term: list[Scores], nearby: dict[int, Scores]) -> Scores:
    """Each word of the question counts once for an entry: as its own, or as a neighbour's, whichever is more."""
    totals: Scores = {}
    for scores in by_term:
        best = dict(scores)
        for num in scores.keys() & nearby.keys():
            for other, share in nearby[num].items():
                best[other] = max(best.get(other, 0), share * scores[num])
        for num, score in best.items():
            totals[num] = totals.get(num, 0) + score
    return totals


def weighed(scores: Scores, traits: dict[int, Traits], question: str, span: Span | None) -> Scores:
    best_in_session: dict[str, float] = {}
    for num, score in scores.items():
        best_in_session[traits[num].session] = max(score, best_in_session.get(traits[num].session, 0))
    asked = name_words(question)
    authors = {entry.author for entry in traits.values()}
    named = {author for author in authors if not asked.isdisjoint(name_words(author))}
    best, final = max(scores.values(), default=0), {}
    for num, score in scores.items():
        entry = traits[num]
        score += _SESSION * (best_in_session[entry.session] if entry.session else score)
        if span and entry.created >= span[0]:
            score += best * max(0, 1 - max(0, entry.created - span[1]) / DATE_LAG)
        score *= min(entry.size + 20, _FULL_LENGTH) ** _LENGTH_POWER * _IMPORTANCES[entry.importance]
        score *= (_AUTHOR if entry.author in named else 1) * (_QUESTION if entry.asks else 1)
        final[num] = score * (1 if entry.is_live_entry else _NOT_LIVE)
    return final
