"""The order of a search's results."""

import json
from typing import TYPE_CHECKING, NamedTuple

from agent_mem.index.index import Index
from agent_mem.index.rows import JSON_LIST, Row
from agent_mem.index.scope import Scope, count, select
from agent_mem.index.tokens import fold
from agent_mem.model.text.technologies import other_names
from agent_mem.search.dates import Span, could_name_a_time, named_span
from agent_mem.search.matching import Matcher
from agent_mem.search.query import Term, any_of, phrase, terms_of
from agent_mem.search.signals import DATE_LAG, Scores, in_context, neighbours, traits_of, weighed
from agent_mem.search.spelling import respelled

if TYPE_CHECKING:
    from agent_mem.search.semantic.meaning import Meaning

MODES = ("auto", "and", "or")
_POOL, _SEEDS = 150, 60


class Ranked(NamedTuple):
    rows: list[Row]
    total: int
    # The spelling that was searched for in place of each word that no entry has.
    corrections: dict[str, str] | None = None


def rank(
    index: Index, scope: Scope, query: str, mode: str, limit: int, now: int, meaning: "Meaning | None" = None
) -> Ranked:
    """The first `limit` results, and how many there are. The order does not depend on `limit`."""
    terms = terms_of(query)
    if not terms:
        return _by_substring(index, scope, query.strip(), limit)
    # The other modes ask for words, so there meaning only changes the order.
    near = meaning.nearest() if meaning and mode == "auto" else []
    matcher = Matcher(index, scope)
    span = named_span(query, now)
    of_time = [term for term in terms if span and could_name_a_time(term.word)]
    corrections = respelled(matcher, [term for term in terms if term not in of_time]) if mode == "auto" else {}
    terms = [Term(word, (word,)) if (word := corrections.get(term.word)) else term for term in terms]
    terms = [term._replace(whole=(*term.whole, *other_names(term.word))) for term in terms]
    expressions = [any_of((*term.whole, *term.parts)) for term in terms]
    if span and mode == "auto":
        others = (expression for term, expression in zip(terms, expressions, strict=True) if term not in of_time)
        is_about_more = any(matcher.newest(expression, 1) for expression in others)
        if not is_about_more and (dated := _of_that_time(index, scope, span, of_time, limit)).total:
            return dated
    matching = " AND ".join(map(_required, terms)) if mode == "and" else " OR ".join(expressions)
    by_term, is_complete = matcher.by_term(expressions, matching if mode == "and" else "", near)
    nums = _ordered(index, by_term, query, span, meaning, near)
    total = len(nums) if is_complete else matcher.total(matching) + len(set(near).difference(*by_term))
    if len(nums) < min(limit, total):
        nums = list(dict.fromkeys((*nums, *matcher.newest(matching, limit))))
    rows = {row.num: row for row in index.rows(f"WHERE num IN {JSON_LIST}", [json.dumps(nums[:limit])])}
    return Ranked([rows[num] for num in nums[:limit]], total, corrections)


def _of_that_time(index: Index, scope: Scope, span: Span, terms: list[Term], limit: int) -> Ranked:
    """The entries saved then, and whatever spells the date out. A lone "may" or "week" spells out none."""
    dated, values = "created >= ? AND created < ? AND kind != 'prose'", list[object](span)
    if any(term.word[0].isdecimal() for term in terms):
        dated += " OR num IN (SELECT rowid FROM words WHERE words MATCH ?)"
        values.append(" AND ".join(phrase(term.word) for term in terms))
    return Ranked(select(index, scope, dated, *values, newest=limit), count(index, scope, dated, *values))


def _ordered(
    index: Index, by_term: list[Scores], query: str, span: Span | None, meaning: "Meaning | None", near: list[int]
) -> list[int]:
    """The best by their own words, and the `near` in meaning, are weighed by all that is known. The rest follow."""
    own = in_context(by_term, {})
    by_words = sorted(own, key=lambda num: (own[num], num), reverse=True)
    traits = traits_of(index, [*by_words[:_POOL], *near, *_saved_during(index, by_words[_POOL:], span)])
    nearby = {num: neighbours(index, traits[num]) for num in {*by_words[:_SEEDS], *near}}
    # A neighbour that has none of the words is no result.
    traits |= traits_of(index, {num for shares in nearby.values() for num in shares if num in own} - traits.keys())
    pooled = [{num: found[num] for num in found.keys() & traits.keys()} for found in by_term]
    if meaning:
        # Meaning counts as one more word of the question, worth as much as the best match by words.
        worth = max(own.values(), default=1)
        pooled.append({num: worth * share for num, share in meaning.shares(traits).items()})
    scores = in_context(pooled, nearby)
    final = weighed({num: scores[num] for num in traits}, traits, query, span)
    literal = _holding(index, list(final), query)
    best = sorted(
        final, key=lambda num: (num in literal, round(final[num], 12), traits[num].created, num), reverse=True
    )
    return best + [num for num in by_words if num not in final]


def _saved_during(index: Index, nums: list[int], span: Span | None) -> list[int]:
    if not span or not nums:
        return []
    query = f"SELECT num FROM rows WHERE num IN {JSON_LIST} AND +created BETWEEN ? AND ?"
    found = {num for (num,) in index.database.execute(query, [json.dumps(nums), span[0], span[1] + DATE_LAG])}
    return [num for num in nums if num in found][:_POOL]


def _holding(index: Index, nums: list[int], query: str) -> set[int]:
    """Those that have the query just as it was typed, punctuation and small words included."""
    # The table of the full-text index that keeps the text: title, body, tags.
    holds = (
        f"SELECT id FROM words_content WHERE id IN {JSON_LIST} AND instr(lower(c0 || ' ' || c1 || ' ' || c2), lower(?))"
    )
    return {num for (num,) in index.database.execute(holds, [json.dumps(nums), fold(" ".join(query.split())).strip()])}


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
