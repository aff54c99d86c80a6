"""Mending a typo: a word that no entry has is tried one slip away."""

from agent_mem.search.matching import Matcher
from agent_mem.search.query import Term, any_of

_LETTERS = "abcdefghijklmnopqrstuvwxyz"
# A shorter word is one slip away from too many others.
_SHORTEST, _LONGEST = 5, 24
_MOST_WORDS = 2


def respelled(matcher: Matcher, terms: list[Term]) -> dict[str, str]:
    """The likeliest spelling of each unknown word that has one."""
    plain = (term.word for term in terms if term.word.isascii() and term.word.isalpha() and not term.parts)
    unknown = [word for word in plain if _SHORTEST <= len(word) <= _LONGEST and not matcher.frequency(word)]
    found = {word: _nearest(matcher, word) for word in sorted(unknown, key=len, reverse=True)[:_MOST_WORDS]}
    return {word: spelling for word, spelling in found.items() if spelling}


def _nearest(matcher: Matcher, word: str) -> str:
    """Swapped, doubled, dropped and wrong letters, in that order. The first letter is seldom the wrong one."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word))]
    swapped = [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts[:-1]]
    shorter = [head + tail[1:] for head, tail in cuts]
    longer = [[head + letter + tail for letter in _LETTERS] for head, tail in (*cuts, (word, ""))]
    changed = [[head + letter + tail[1:] for letter in _LETTERS] for head, tail in cuts if len(word) > _SHORTEST]
    for spellings in (swapped, shorter, *longer, *changed):
        if matcher.has_any(any_of(spellings)):
            return max(spellings, key=matcher.frequency)
    return ""
