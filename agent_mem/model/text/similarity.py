"""Measures how similar two texts are, by their words alone."""

import re
from functools import lru_cache
from itertools import chain, pairwise

from agent_mem.model.text.stop_words import STOP_WORDS

# Two texts with at least this resemblance are probably about the same fact.
ALIKE = 0.5
# This term is added for any number, so that "port 8080" is closer to "port 9090" than to "port forwarding".
SOME_NUMBER = "#"
NEGATIONS = frozenset(("not", "no", "never", "cannot", "dont", "avoid", "without", "neither", "nor"))

_COMPARED_CHARACTERS = 2000
_IGNORED = STOP_WORDS | NEGATIONS | {"now", "always", "must", "longer", "anymore", "won", "aren", "shouldn"}
_WORD = re.compile(r"\d+(?:[.:]\d+)+|\w+[+#]*")
# These scripts are split into character pairs: Thai to Myanmar, Khmer, kana, Han and Hangul. Such a large character
# class is slow to compile, so it is compiled only when needed.
_UNSPACED = "([\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)"


def words_of(text: str) -> list[str]:
    """Returns the words in order and in lower case. A script without spaces yields each pair of adjacent characters."""
    text = text[:_COMPARED_CHARACTERS].casefold()
    if text.isascii() or not any(char >= "\u0e00" and char.isalpha() for char in text):
        return _WORD.findall(text)
    words: list[str] = []
    for at, part in enumerate(re.split(_UNSPACED, text)):
        # `re.split` puts the runs of unspaced script at the odd indexes.
        if at % 2:
            words += list(map("".join, pairwise(part))) or [part]
        else:
            words += _WORD.findall(part)
    return words


def stem(word: str) -> str:
    """Returns a crude stem, the same for use, uses, used and using. Returns an empty string for an ignored word."""
    if word in _IGNORED:
        return ""
    if len(word) < 3 or not word.isalpha():
        return word
    if word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if word[-1] == "s" and word[-2] != "s" and len(word) > 3:
        word = word[:-1]
    ending = next((ending for ending in ("ing", "ed", "e") if word.endswith(ending)), "")
    return word.removesuffix(ending) if len(word) - len(ending) >= 2 else word


def is_number(term: str) -> bool:
    """Whether the term starts with a number, as 30s, 1.2.3 and v2 do."""
    return term.removeprefix("v")[:1].isdigit()


@lru_cache(maxsize=1 << 16)
def _terms_between_spaces(piece: str) -> tuple[str, ...]:
    terms = tuple(filter(None, map(stem, words_of(piece))))
    return (*terms, SOME_NUMBER) if any(map(is_number, terms)) else terms


def terms_of(text: str) -> set[str]:
    """Returns the stems of the meaningful words. Negations are left out, so that a claim resembles its denial."""
    return set(chain.from_iterable(map(_terms_between_spaces, text[:_COMPARED_CHARACTERS].lower().split())))


def resemblance(a: str, b: str) -> float:
    """Returns the share of the two texts' terms that both have, from 0 to 1 (their Jaccard similarity)."""
    ours, theirs = terms_of(a), terms_of(b)
    if not ours or not theirs:
        return float(a.split() == b.split())
    return len(ours & theirs) / len(ours | theirs)
