"""Ranking signals other than an entry's own words: its session, author, date, importance and state."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from agent_mem.index.index import Index
from agent_mem.index.rows import JSON_LIST, PROSE
from agent_mem.model.times import DAY, HOUR
from agent_mem.search.authors import name_words
from agent_mem.search.dates import Span

Scores = dict[int, float]

# The two entries saved after a match, and the two before it, get these shares of its score.
_SHARES_AFTER, _SHARES_BEFORE = (0.7, 0.5), (0.3, 0.3)
# The entry after a question is probably the answer, so it gets a larger share. The question itself is marked down.
_ANSWER_SHARE, _QUESTION_FACTOR = 0.9, 0.85
# An entry gains this share of the best score in its session.
_SESSION_SHARE = 0.5
# The score is multiplied by this if the question names the entry's author.
_AUTHOR_BOOST = 1.6
# BM25 favours short texts more than a reader does, so longer entries get a boost up to this length.
_LENGTH_POWER, _FULL_LENGTH = 0.3, 300
_IMPORTANCE_FACTORS = (1.15, 1.08, 1.0, 0.92)
_NOT_LIVE_FACTOR = 0.9
# Things are often written down some days after they happen.
DATE_LAG = 7 * DAY


class Traits(NamedTuple):
    """The columns of a row that ranking uses. `asks` is true if its text ends in a question mark."""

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
    """Returns the entries saved just before and after this one in its session, each with its share of the score."""
    if not entry.session:
        return {}
    shares: Scores = {}
    after = (_ANSWER_SHARE if entry.asks else _SHARES_AFTER[0], *_SHARES_AFTER[1:])
    for side, order, weights in ((">", "ASC", after), ("<", "DESC", _SHARES_BEFORE)):
        query = (
            "SELECT num FROM rows WHERE session != '' AND session = ? AND created BETWEEN ? AND ? "
            f"AND (created != ? OR num {side} ?) ORDER BY created {order}, num {order} LIMIT {len(weights)}"
        )
        span = sorted((entry.created, entry.created + (HOUR if side == ">" else -HOUR)))
        near = index.database.execute(query, [entry.session, *span, entry.created, entry.num])
        shares |= {num: weight for (num,), weight in zip(near, weights, strict=False)}
    return shares


def total_scores(by_term: list[Scores], nearby: dict[int, Scores]) -> Scores:
    """Sums each row's scores over the terms. A share from a neighbour replaces the row's own score if higher."""
    totals: Scores = {}
    for scores in by_term:
        best = dict(scores)
        for num in scores.keys() & nearby.keys():
            for other, share in nearby[num].items():
                best[other] = max(best.get(other, 0), share * scores[num])
        for num, score in best.items():
            totals[num] = totals.get(num, 0) + score
    return totals


def apply_signals(scores: Scores, traits: dict[int, Traits], question: str, span: Span | None) -> Scores:
    """Returns the scores adjusted for session, date, length, importance, author and state."""
    best_in_session: dict[str, float] = {}
    for num, score in scores.items():
        best_in_session[traits[num].session] = max(score, best_in_session.get(traits[num].session, 0))
    question_words = name_words(question)
    authors = {entry.author for entry in traits.values()}
    named_authors = {author for author in authors if not question_words.isdisjoint(name_words(author))}
    best, final = max(scores.values(), default=0), {}
    for num, score in scores.items():
        entry = traits[num]
        score += _SESSION_SHARE * (best_in_session[entry.session] if entry.session else score)
        if span and entry.created >= span[0]:
            score += best * max(0, 1 - max(0, entry.created - span[1]) / DATE_LAG)
        score *= min(entry.size + 20, _FULL_LENGTH) ** _LENGTH_POWER * _IMPORTANCE_FACTORS[entry.importance]
        score *= (_AUTHOR_BOOST if entry.author in named_authors else 1) * (_QUESTION_FACTOR if entry.asks else 1)
        final[num] = score * (1 if entry.is_live_entry else _NOT_LIVE_FACTOR)
    return final
