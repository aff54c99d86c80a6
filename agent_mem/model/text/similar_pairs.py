"""Finds the pairs among many texts that probably repeat or contradict each other, in near-linear time."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from agent_mem.model.text.numbered_series import is_numbered_series
from agent_mem.model.text.opposites import opposite_pairs
from agent_mem.model.text.similarity import ALIKE, NEGATIONS, SOME_NUMBER, is_number, resemblance, terms_of, words_of

DUPLICATE, CONTRADICTION = "duplicate", "contradiction"

# A pair that is less similar than this is reported only if it looks like a contradiction.
_DUPLICATE_THRESHOLD = 0.6
# These three bound the work for one text, however many others share its words.
_MAX_TERMS_LOOKED_UP, _MAX_TEXTS_PER_TERM, _MAX_CANDIDATES = 5, 32, 3
# If more texts than this differ only in their numbers, they may be a log and not a contradiction.
_MAX_CONFLICTING_TEXTS = 5
_OPPOSITES = (("before", "after"), ("on", "off"), ("all", "some"), ("to", "from"), ("more", "less"))
_NEGATION = re.compile(rf"\b(?:{'|'.join(sorted(NEGATIONS))})\b|n['\u2019]t\b|不|没|禁止|ない|ません|않")
_CLAUSE_END = re.compile(r"[.,;:] |\n")

Terms = tuple[str, ...]


class SimilarPair(NamedTuple):
    # These are indexes into the list of texts.
    earlier: int
    later: int
    resemblance: float
    relation: str
    reason: str


def find_similar_pairs(texts: Sequence[str]) -> list[SimilarPair]:
    """Pairs each text with the most similar earlier one, if that is similar enough. So n copies make n - 1 pairs.

    A text that rules out what an earlier one asks for, or the reverse, is also paired with that one.
    """
    # Terms are interned, so that each takes memory only once.
    interned: dict[str, str] = {}
    term_lists = [tuple([interned.setdefault(term, term) for term in sorted(terms_of(text))]) for text in texts]
    frequency = Counter(chain.from_iterable(term_lists))
    numbers = set(filter(is_number, frequency))

    def without_numbers(terms: Terms) -> Terms:
        return tuple([term for term in terms if term not in numbers])

    series: defaultdict[Terms, list[str]] = defaultdict(list)
    for terms, text in dict(zip(term_lists, texts, strict=True)).items():
        if not numbers.isdisjoint(terms):
            series[without_numbers(terms)].append(text)
    logs = {key for key, alike in series.items() if len(alike) > _MAX_CONFLICTING_TEXTS and is_numbered_series(alike)}
    found: dict[tuple[int, int], SimilarPair] = {}
    for earlier, later, score in _closest_earlier(term_lists, frequency):
        if score < 1 and without_numbers(term_lists[later]) in logs:
            continue
        if reason := _contradiction_reason(
            texts[earlier], texts[later], set(term_lists[earlier]), set(term_lists[later])
        ):
            found[earlier, later] = SimilarPair(earlier, later, score, CONTRADICTION, reason)
        elif score >= _DUPLICATE_THRESHOLD:
            reason = "same words" if score == 1 else "similar words"
            found[earlier, later] = SimilarPair(earlier, later, score, DUPLICATE, reason)
    for earlier, later in opposite_pairs(texts):
        if (earlier, later) not in found or found[earlier, later].relation == DUPLICATE:
            score = resemblance(texts[earlier], texts[later])
            found[earlier, later] = SimilarPair(
                earlier, later, score, CONTRADICTION, "one rules out what the other asks for"
            )
    return sorted(found.values(), key=lambda pair: pair.later)


def _closest_earlier(term_lists: Sequence[Terms], frequency: Counter[str]) -> Iterator[tuple[int, int, float]]:
    """Yields (earlier, later, similarity) for each text that has a similar earlier one.

    Candidates come from prefix filtering: two sets that share half of their terms must share a term in the rarer half
    of each.
    """
    texts_by_term: defaultdict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_MAX_TEXTS_PER_TERM))
    last_with_terms: dict[Terms, int] = {}
    for later, terms in enumerate(term_lists):
        identical = last_with_terms.get(terms)
        last_with_terms[terms] = later
        if identical is not None:
            if terms:
                yield identical, later, 1.0
            continue
        prefix = sorted(terms, key=frequency.__getitem__)[: len(terms) // 2 + 1]
        postings = [texts_by_term[term] for term in prefix if frequency[term] > 1][:_MAX_TERMS_LOOKED_UP]
        shared_counts = Counter(chain.from_iterable(map(reversed, postings)))
        own, best = set(terms), (0.0, 0)
        for earlier in sorted(shared_counts, key=shared_counts.__getitem__, reverse=True)[:_MAX_CANDIDATES]:
            common = len(own.intersection(term_lists[earlier]))
            best = max(best, (common / (len(own) + len(term_lists[earlier]) - common), earlier))
        if best[0] >= ALIKE:
            yield best[1], later, best[0]
        for posting in postings:
            posting.append(later)


def _contradiction_reason(a: str, b: str, ours: set[str], theirs: set[str]) -> str:
    """Returns why two similar texts may contradict each other, or an empty string if nothing suggests that they do."""
    only_ours, only_theirs = ours - theirs - {SOME_NUMBER}, theirs - ours - {SOME_NUMBER}
    if any(map(is_number, only_ours)) and any(map(is_number, only_theirs)):
        return "different numbers"
    if max(len(only_ours), len(only_theirs)) > 3:
        return ""
    if _negates(a, theirs) != _negates(b, ours):
        return "one is negated"
    if only_ours or only_theirs:
        is_swap = 0 < len(only_ours) <= 2 and 0 < len(only_theirs) <= 2
        if is_swap:
            return "different value"
        if len(only_ours | only_theirs) > 1:
            return ""
    return "different value" if _are_reversed(words_of(a), words_of(b)) else ""


def _negates(text: str, terms: set[str]) -> bool:
    """Whether the text has a negation in a clause that is mostly about `terms`, and not in an added remark."""
    lowered = text.lower()
    if not _NEGATION.search(lowered):
        return False
    for clause in _CLAUSE_END.split(lowered):
        if _NEGATION.search(clause) and 2 * len((own := terms_of(clause)) & terms) > len(own):
            return True
    return False


def _are_reversed(ours: list[str], theirs: list[str]) -> bool:
    """Whether two sentences differ only in a pair of opposites, such as "on" and "off", or in two swapped words."""
    if len(ours) != len(theirs):
        return False
    positions = [at for at, word in enumerate(ours) if word != theirs[at]]
    changes = [(ours[at], theirs[at]) for at in positions]
    if len(changes) == 2 and changes[0] == changes[1][::-1]:
        between = ours[positions[0] + 1 : positions[1]]
        return between not in ([], ["and"], ["or"])
    return len(changes) == 1 and (changes[0] in _OPPOSITES or changes[0][::-1] in _OPPOSITES)
