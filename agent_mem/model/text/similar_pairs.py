"""Among many texts, the pairs that probably repeat or contradict each other, in near-linear time."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from agent_mem.model.text.similarity import ALIKE, NEGATIONS, SOME_NUMBER, is_number, terms_of, words_of

DUPLICATE, CONTRADICTION = "duplicate", "contradiction"

# Below this, only a changed value makes a pair worth a reader's time.
_CLOSE = 0.6
# These three bound the work for one text, however many others share its words.
_RAREST_TERMS, _TEXTS_A_TERM, _CANDIDATES = 5, 32, 3
# More texts than this that differ only in numbers are a log, not a disagreement.
_LONGEST_DISPUTE = 5
_OPPOSITES = (("before", "after"), ("on", "off"), ("all", "some"), ("to", "from"), ("more", "less"))
_NEGATION = re.compile(rf"\b(?:{'|'.join(sorted(NEGATIONS))})\b|n['\u2019]t\b|不|没|禁止|ない|ません|않")
_CLAUSE_END = re.compile(r"[.,;:] |\n")

Terms = tuple[str, ...]


class Likeness(NamedTuple):
    # Places in the list of texts.
    earlier: int
    later: int
    resemblance: float
    relation: str
    reason: str


def alike_texts(texts: Sequence[str]) -> list[Likeness]:
    """Each text with the closest one before it, if that is close enough. So n copies make n - 1 pairs."""
    # One string for each term, however many texts have it.
    shared: dict[str, str] = {}
    coded = [tuple([shared.setdefault(term, term) for term in sorted(terms_of(text))]) for text in texts]
    frequency = Counter(chain.from_iterable(coded))
    numbers = set(filter(is_number, frequency))

    def template(terms: Terms) -> Terms:
        return tuple([term for term in terms if term not in numbers])

    series = Counter(template(terms) for terms in set(coded) if not numbers.isdisjoint(terms))
    found = []
    for earlier, later, score in _closest_earlier(coded, frequency):
        if score < 1 and series[template(coded[later])] > _LONGEST_DISPUTE:
            continue
        if reason := _disagreement(texts[earlier], texts[later], set(coded[earlier]), set(coded[later])):
            found.append(Likeness(earlier, later, score, CONTRADICTION, reason))
        elif score >= _CLOSE:
            found.append(Likeness(earlier, later, score, DUPLICATE, "same words" if score == 1 else "similar words"))
    return found


def _closest_earlier(coded: Sequence[Terms], frequency: Counter[str]) -> Iterator[tuple[int, int, float]]:
    """Prefix filtering: two sets that share half of their terms share one among the rarer half of each."""
    holders: defaultdict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_TEXTS_A_TERM))
    last_with: dict[Terms, int] = {}
    for later, terms in enumerate(coded):
        twin, last_with[terms] = last_with.get(terms), later
        if twin is not None:
            if terms:
                yield twin, later, 1.0
            continue
        prefix = sorted(terms, key=frequency.__getitem__)[: len(terms) // 2 + 1]
        lists = [holders[term] for term in prefix if frequency[term] > 1][:_RAREST_TERMS]
        shared = Counter(chain.from_iterable(map(reversed, lists)))
        own, best = set(terms), (0.0, 0)
        for earlier in sorted(shared, key=shared.__getitem__, reverse=True)[:_CANDIDATES]:
            both = len(own.intersection(coded[earlier]))
            best = max(best, (both / (len(own) + len(coded[earlier]) - both), earlier))
        if best[0] >= ALIKE:
            yield best[1], later, best[0]
        for holder in lists:
            holder.append(later)


def _disagreement(a: str, b: str, ours: set[str], theirs: set[str]) -> str:
    """Why two alike texts may not both be true; empty if nothing suggests it."""
    only_ours, only_theirs = ours - theirs - {SOME_NUMBER}, theirs - ours - {SOME_NUMBER}
    if any(map(is_number, only_ours)) and any(map(is_number, only_theirs)):
        return "different numbers"
    if max(len(only_ours), len(only_theirs)) > 3:
        return ""
    if _denies(a, theirs) != _denies(b, ours):
        return "one is negated"
    if only_ours or only_theirs:
        is_swap = 0 < len(only_ours) <= 2 and 0 < len(only_theirs) <= 2
        if is_swap or len(only_ours | only_theirs) > 1:
            return "different value" * is_swap
    return "different value" * _are_reversed(words_of(a), words_of(b))


def _denies(text: str, terms: set[str]) -> bool:
    """Whether it has a negation in a clause that is mostly about `terms`, and not in an added remark."""
    for clause in _CLAUSE_END.split(text.lower()) if _NEGATION.search(text.lower()) else ():
        if _NEGATION.search(clause) and 2 * len((own := terms_of(clause)) & terms) > len(own):
            return True
    return False


def _are_reversed(ours: list[str], theirs: list[str]) -> bool:
    """The same sentence, but for a small word's opposite or for two words that changed places."""
    if len(ours) != len(theirs):
        return False
    places = [at for at, word in enumerate(ours) if word != theirs[at]]
    changes = [(ours[at], theirs[at]) for at in places]
    if len(changes) == 2 and changes[0] == changes[1][::-1]:
        between = ours[places[0] + 1 : places[1]]
        return between not in ([], ["and"], ["or"])
    return len(changes) == 1 and (changes[0] in _OPPOSITES or changes[0][::-1] in _OPPOSITES)
