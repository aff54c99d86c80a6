"""Puts the rows that match in order, by their words and then by session, author, date, importance and state."""

from collections.abc import Iterable
from typing import NamedTuple

from agent_mem.index.rows import JSON_LIST, PROSE
from agent_mem.index.sources import Sources
from agent_mem.index.tokens import fold
from agent_mem.model.times import DAY
from agent_mem.search.authors import is_named_in
from agent_mem.search.matching import Scores, best_first
from agent_mem.search.sessions import Saved, with_session_lift

_AUTHOR_FACTOR = 1.6
# BM25 favours short texts more than a reader does, so longer entries get a boost up to this length.
_LENGTH_POWER, _FULL_LENGTH = 0.3, 200
_IMPORTANCE_FACTORS = (1.15, 1.08, 1.0, 0.92)
_NOT_LIVE_FACTOR = 0.9
_VERBATIM_FACTOR = 1.5
# Things are often written down some days after they happen.
DATE_LAG = 7 * DAY


class _Traits(NamedTuple):
    """The columns of a row that ranking uses."""

    session: str
    created: int
    author: str
    importance: int
    is_live_entry: bool
    size: int


def in_order(sources: Sources, by_words: Scores, question: str, span: tuple[int, int] | None = None) -> list[int]:
    """Returns the rows of `by_words`, best first. `span` is the time that the question names, if any."""
    traits = _traits_of(sources, by_words)
    saved = {num: Saved(row.session, row.author, row.created) for num, row in traits.items()}
    scores = with_session_lift(sources, by_words, saved)
    named_authors = {author for author in {row.author for row in traits.values()} if is_named_in(question, author)}
    verbatim = _containing(sources, traits, question)
    best, final = max(scores.values(), default=0), {}
    for num, score in scores.items():
        row = traits[num]
        if span and row.created >= span[0]:
            score += best * max(0, 1 - max(0, row.created - span[1]) / DATE_LAG)
        score *= min(row.size + 20, _FULL_LENGTH) ** _LENGTH_POWER * _IMPORTANCE_FACTORS[row.importance]
        score *= _AUTHOR_FACTOR if row.author in named_authors else 1
        score *= _VERBATIM_FACTOR if num in verbatim else 1
        final[num] = round(score * (1 if row.is_live_entry else _NOT_LIVE_FACTOR), 12)
    return sorted(best_first(final), key=lambda num: (final[num], traits[num].created), reverse=True)


def _traits_of(sources: Sources, nums: Iterable[int]) -> dict[int, _Traits]:
    columns = f"num, session, created, author, importance, state = 'live' AND kind != '{PROSE}', size"
    query = f"SELECT {columns} FROM rows WHERE num IN {JSON_LIST}"
    return {num: _Traits(*row) for num, *row in sources.by_num(query, nums)}


def _containing(sources: Sources, nums: Iterable[int], question: str) -> set[int]:
    """Returns the rows that have the question as it was typed. For one plain word, that says no more than its score."""
    typed = fold(" ".join(question.split())).strip()
    if typed.isalpha() and typed[1:] in (typed[1:].lower(), typed[1:].upper()):
        return set()
    # FTS5 keeps the text in `words_content`, where c0, c1 and c2 are the title, body and tags.
    query = (
        f"SELECT id FROM words_content WHERE id IN {JSON_LIST} AND instr(lower(c0 || ' ' || c1 || ' ' || c2), lower(?))"
    )
    return {num for (num,) in sources.by_num(query, nums, typed)}
