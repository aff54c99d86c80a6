"""The order of a search's results."""

import json
from typing import NamedTuple

from agent_mem.search.index import Index
from agent_mem.search.matching import Matcher
from agent_mem.search.query import Term, any_of, phrase, terms_of
from agent_mem.search.rows import PROSE, Row
from agent_mem.search.scope import Scope, count, select

MODES = ("auto", "and", "or")
_POOL = 100
_IMPORTANCE_WEIGHTS = {"critical": 1.15, "high": 1.08, "normal": 1.0, "low": 0.92}


class Ranked(NamedTuple):
    rows: list[Row]
    total: int


def rank(index: Index, scope: Scope, query: str, mode: str, limit: int) -> Ranked:
    """The first `limit` results, and how many there are."""
    terms = terms_of(query)
    if not terms:
        return _by_substring(index, scope, query.strip(), limit)
    matcher = Matcher(index, scope)
    pool = max(_POOL, limit)
    if mode == "and":
        expression = " AND ".join(map(_required, terms))
        scores = matcher.scores(expression, pool)
    else:
        phrases = list(dict.fromkeys(text for term in terms for text in (*term.whole, *term.parts)))
        expression = any_of(phrases)
        scores = matcher.best(phrases, pool)
    rows = list(index.rows("WHERE num IN (SELECT value FROM json_each(?))", [json.dumps(list(scores))]))
    literal = " ".join(query.casefold().split())

    def order(row: Row) -> tuple[bool, float, int]:
        entry = row.entry
        weight = _IMPORTANCE_WEIGHTS[entry.importance] * (1 if entry.state == "live" and entry.kind != PROSE else 0.9)
        return literal in " ".join(entry.wording.casefold().split()), scores[row.num] * weight, entry.created

    rows.sort(key=order, reverse=True)
    return Ranked(rows[:limit], matcher.total(expression) if len(rows) == pool else len(rows))


def newest_matches(index: Index, scope: Scope, query: str, mode: str, limit: int) -> Ranked:
    """Order says nothing here of how well a row matches, so `auto` wants all words where any row has them."""
    terms = terms_of(query)
    if not terms:
        return _by_substring(index, scope, query.strip(), limit)
    matches = "num IN (SELECT rowid FROM words WHERE words MATCH ?)"
    expression = " AND ".join(map(_required, terms))
    if mode == "or" or (mode == "auto" and not count(index, scope, matches, expression)):
        expression = " OR ".join(map(_required, terms))
    return Ranked(select(index, scope, matches, expression, newest=limit), count(index, scope, matches, expression))


def _required(term: Term) -> str:
    every_part = f" OR ({' AND '.join(map(phrase, term.parts))})" if len(term.parts) > 1 else ""
    return f"({any_of(term.whole)}{every_part})"


def _by_substring(index: Index, scope: Scope, text: str, limit: int) -> Ranked:
    """For a question with no letter or digit, such as `=>`."""
    holds = "EXISTS (SELECT 1 FROM words WHERE words.rowid = num AND instr(title || ' ' || body, ?))"
    return Ranked(select(index, scope, holds, text, newest=limit), count(index, scope, holds, text))
