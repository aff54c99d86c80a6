"""How nearly two texts say the same thing, judged by their words alone."""

import re
from functools import lru_cache
from itertools import chain, pairwise

from agent_mem.model.text.stop_words import STOP_WORDS

# From this resemblance on, two texts are likely to be about the same fact.
ALIKE = 0.5
# Stands beside any number, so that "port 8080" is nearer to "port 9090" than to "port forwarding".
SOME_NUMBER = "#"
NEGATIONS = frozenset(("not", "no", "never", "cannot", "dont", "avoid", "without", "neither", "nor"))

_COMPARED_CHARACTERS = 2000
_IGNORED = STOP_WORDS | NEGATIONS | {"now", "always", "must", "longer", "anymore", "won", "aren", "shouldn"}
_WORD = re.compile(r"\d+(?:[.:]\d+)+|\w+[+#]*")
# Thai to Myanmar, Khmer, kana, Han and Hangul. A class of so many characters is slow to compile, so that waits.
_UNSPACED = "([\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)"


def words_of(text: str) -> list[str]:
    """In lower case and in order. A script without spaces gives each pair of neighbouring characters."""
    text = text[:_COMPARED_CHARACTERS].casefold()
    if text.isascii() or not any(char >= "\u0e00" and char.isalpha() for char in text):
        return _WORD.findall(text)
    words: list[str] = []
    for at, part in enumerate(re.split(_UNSPACED, text)):
        words += (list(map("".join, pairwise(part))) or [part]) if at % 2 else _WORD.findall(part)
    return words


def _stem(word: str) -> str:
    """Crude, but the same for use, uses, used and using. Empty for a word that says nothing."""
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
    """Also 30s, 1.2.3 and v2."""
    return term.removeprefix("v")[:1].isdigit()


@lru_cache(maxsize=1 << 16)
def _terms_between_spaces(piece: str) -> tuple[str, ...]:
    terms = tuple(filter(None, map(_stem, words_of(piece))))
    return (*terms, SOME_NUMBER) if any(map(is_number, terms)) else terms


def terms_of(text: str) -> set[str]:
    """What a text is about. Negations are left out, so that a claim resembles its denial."""
    return set(chain.from_iterable(map(_terms_between_spaces, text[:_COMPARED_CHARACTERS].lower().split())))


def resemblance(a: str, b: str) -> float:
    """From 0 to 1: the share of their terms that both have."""
    ours, theirs = terms_of(a), terms_of(b)
    if not ours or not theirs:
        return float(a.split() == b.split())
    return len(ours & theirs) / len(ours | theirs)
