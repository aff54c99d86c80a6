"""Mending a typo: a word that no entry has is tried one slip away."""

from agent_mem.search.authors import author_names
from agent_mem.search.matching import Matcher
from agent_mem.search.query import Term, any_of

_LETTERS = "abcdefghijklmnopqrstuvwxyz"
# A shorter word is one slip away from too many others.
_SHORTEST, _LONGEST = 5, 24
# Below this length, one other letter too often makes another word, as in "decide" and "decode".
_SHORTEST_CHANGED = 7
_MOST_WORDS = 2


def respelled(matcher: Matcher, terms: list[Term]) -> dict[str, str]:
    """The likeliest spelling of each unknown word that has one."""
    plain = (term for term in terms if term.word.isascii() and term.word.isalpha() and not term.parts)
    long = (term for term in plain if _SHORTEST <= len(term.word) <= _LONGEST)
    unknown = [term.word for term in long if not matcher.has_any(any_of(term.whole))]
    found = {word: _nearest(matcher, word) for word in sorted(unknown, key=len, reverse=True)[:_MOST_WORDS]}
    # Martin is no slip for "margin".
    return {word: spelling for word, spelling in found.items() if spelling and word not in author_names(matcher.index)}


def _nearest(matcher: Matcher, word: str) -> str:
    """Swapped, doubled, dropped and wrong letters, in that order. The first letter is seldom the wrong one."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word))]
    swapped = [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts[:-1]]
    shorter = [head + tail[1:] for head, tail in cuts]
    longer = [[head + letter + tail for letter in _LETTERS] for head, tail in (*cuts, (word, ""))]
    changed = [
        [head + letter + tail[1:] for letter in _LETTERS] for head, tail in cuts if len(word) >= _SHORTEST_CHANGED
    ]
    for spellings in (swapped, shorter, *longer, *changed):
        if matcher.has_any(any_of(spellings)):
            return max(spellings, key=matcher.frequency)
    return ""
