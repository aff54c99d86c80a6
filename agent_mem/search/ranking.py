"""Finds the results of a search and puts them in order."""

from typing import TYPE_CHECKING, NamedTuple

from agent_mem.index.rows import JSON_LIST, Row
from agent_mem.index.sources import Sources
from agent_mem.search.dates import Span, could_name_a_time, named_span
from agent_mem.search.matching import JointMatcher, Scores, best_first, summed
from agent_mem.search.query import Term, any_of, keywords_of, phrase, terms_of
from agent_mem.search.signals import DATE_LAG, in_order
from agent_mem.search.spelling import correct_typos

if TYPE_CHECKING:
    from agent_mem.search.semantic.meaning import Meaning

MODES = ("auto", "and", "or")
# This many of the best word matches are ranked with every signal.
_POOL = 150


class Ranked(NamedTuple):
    rows: list[Row]
    total: int
    # This maps each word that was taken for a typo to the spelling that was searched for instead.
    corrections: dict[str, str] | None = None


def rank(sources: Sources, query: str, mode: str, limit: int, now: int, meaning: "Meaning | None" = None) -> Ranked:
    """Returns the first `limit` results and the total number. The order does not depend on `limit`."""
    terms = terms_of(query)
    if not terms:
        return _by_substring(sources, query.strip(), limit)
    # The other modes require the words to match, so in them meaning changes the order but adds no results.
    near = meaning.nearest() if meaning and mode == "auto" else []
    matcher = JointMatcher(sources)
    span = named_span(query, now)
    date_terms = [term for term in terms if span and could_name_a_time(term.word)]
    corrections = correct_typos(matcher, [term for term in terms if term not in date_terms]) if mode == "auto" else {}
    terms = [Term(word, (word,)) if (word := corrections.get(term.word)) else term for term in terms]
    keywords = keywords_of(terms)
    if span and mode == "auto":
        others = keywords_of([term for term in terms if term not in date_terms])
        has_other_matches = any(matcher.newest(any_of(keyword.spellings), 1) for keyword in others)
        if not has_other_matches and (dated := _by_date(sources, span, date_terms, limit)).total:
            return dated
    required = " AND ".join(map(_required, terms)) if mode == "and" else ""
    matching = required or " OR ".join(any_of(keyword.spellings) for keyword in keywords)
    matches, is_complete = matcher.match(keywords, required, near)
    word_scores = summed(match.scores for match in matches)
    nums = _ordered(sources, word_scores, query, span, meaning, near)
    total = len(nums) if is_complete else matcher.total(matching) + len(set(near).difference(word_scores))
    if len(nums) < min(limit, total):
        nums = list(dict.fromkeys((*nums, *matcher.newest(matching, limit))))
    rows = sources.rows(nums[:limit])
    return Ranked([rows[num] for num in nums[:limit]], total, corrections)


def _by_date(sources: Sources, span: Span, terms: list[Term], limit: int) -> Ranked:
    """Returns the entries saved during `span`. If the date has a number in it, rows that mention it match too."""
    dated, values = "created >= ? AND created < ? AND kind != 'prose'", list[object](span)
    if any(term.word[0].isdecimal() for term in terms):
        dated += " OR num IN (SELECT rowid FROM words WHERE words MATCH ?)"
        values.append(" AND ".join(phrase(term.word) for term in terms))
    return Ranked(sources.newest_where(dated, *values, limit=limit), sources.count(dated, *values))


def _ordered(
    sources: Sources, word_scores: Scores, query: str, span: Span | None, meaning: "Meaning | None", near: list[int]
) -> list[int]:
    """Returns the row numbers, best first.

    The best word matches, and the rows `near` in meaning, are ranked with every signal. The other matches follow in
    the order of their word scores.
    """
    by_words = best_first(word_scores)
    pool = {
        num: word_scores.get(num, 0)
        for num in (*by_words[:_POOL], *near, *_saved_during(sources, by_words[_POOL:], span))
    }
    if meaning:
        # Meaning counts as one more word of the question, worth as much as the best match by words.
        best_word_score = max(word_scores.values(), default=1)
        pool = summed((pool, {num: best_word_score * share for num, share in meaning.shares(pool).items()}))
    return in_order(sources, pool, query, span) + [num for num in by_words if num not in pool]


def _saved_during(sources: Sources, nums: list[int], span: Span | None) -> list[int]:
    """Returns the first rows of `nums` that were saved during `span` or shortly after it."""
    if not span or not nums:
        return []
    query = f"SELECT num FROM rows WHERE num IN {JSON_LIST} AND +created BETWEEN ? AND ?"
    found = {num for (num,) in sources.by_num(query, nums, span[0], span[1] + DATE_LAG)}
    return [num for num in nums if num in found][:_POOL]


def newest_matches(sources: Sources, query: str, mode: str, limit: int) -> Ranked:
    """Returns the newest `limit` matches and the total number.

    This order does not put good matches first, so `auto` requires all the words, unless no row has them all.
    """
    terms = terms_of(query)
    if not terms:
        return _by_substring(sources, query.strip(), limit)
    matches = "num IN (SELECT rowid FROM words WHERE words MATCH ?)"
    expression = " AND ".join(map(_required, terms))
    if mode == "or" or (mode == "auto" and not sources.count(matches, expression)):
        expression = " OR ".join(map(_required, terms))
    return Ranked(sources.newest_where(matches, expression, limit=limit), sources.count(matches, expression))


def _required(term: Term) -> str:
    """Returns an expression that matches the whole term, or all of its parts together."""
    every_part = f" OR ({' AND '.join(map(phrase, term.parts))})" if len(term.parts) > 1 else ""
    return f"({any_of(keywords_of([term])[0].spellings)}{every_part})"


def _by_substring(sources: Sources, text: str, limit: int) -> Ranked:
    """Searches by substring, for a question with no letter or digit, such as `=>`."""
    condition = "EXISTS (SELECT 1 FROM words WHERE words.rowid = num AND instr(title || ' ' || body, ?))"
    return Ranked(sources.newest_where(condition, text, limit=limit), sources.count(condition, text))
