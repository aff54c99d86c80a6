"""Corrects typos in a question: a word that no entry has is replaced by a known word that is one edit away."""

from agent_mem.search.authors import author_names
from agent_mem.search.matching import JointMatcher
from agent_mem.search.query import Term, any_of

_LETTERS = "abcdefghijklmnopqrstuvwxyz"
# A shorter word is one edit away from too many others.
_SHORTEST, _LONGEST = 5, 24
# Below this length, changing a letter too often makes another real word, as in "decide" and "decode".
_SHORTEST_CHANGED = 7
_MAX_WORDS = 2


def correct_typos(matcher: JointMatcher, terms: list[Term]) -> dict[str, str]:
    """Returns the likeliest correction of each unknown word that has one. Only the two longest are tried."""
    plain = (term for term in terms if term.word.isascii() and term.word.isalpha() and not term.parts)
    long = (term for term in plain if _SHORTEST <= len(term.word) <= _LONGEST)
    unknown = [term.word for term in long if not matcher.has_any(any_of(term.whole))]
    found = {word: _nearest(matcher, word) for word in sorted(unknown, key=len, reverse=True)[:_MAX_WORDS]}
    names = (name for _, index, _ in matcher.sources for name in author_names(index))
    authors = set(names) if any(found.values()) else set()
    # An author's name is not a typo, even if it is one edit from a known word.
    return {word: spelling for word, spelling in found.items() if spelling and word not in authors}


def _nearest(matcher: JointMatcher, word: str) -> str:
    """Returns a known word that is one edit away, or "" if there is none.

    It tries swapped, extra, missing and wrong letters, in that order. The first letter is seldom wrong, so it is kept.
    """
    splits = [(word[:at], word[at:]) for at in range(1, len(word))]
    swapped = [head + tail[1] + tail[0] + tail[2:] for head, tail in splits[:-1]]
    shorter = [head + tail[1:] for head, tail in splits]
    longer = [[head + letter + tail for letter in _LETTERS] for head, tail in (*splits, (word, ""))]
    changed = [
        [head + letter + tail[1:] for letter in _LETTERS] for head, tail in splits if len(word) >= _SHORTEST_CHANGED
    ]
    for spellings in (swapped, shorter, *longer, *changed):
        if matcher.has_any(any_of(spellings)):
            return max(spellings, key=matcher.frequency)
    return ""
