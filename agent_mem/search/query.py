"""A question as full-text terms. Whatever it holds is text: nothing in it is taken as query syntax."""

from itertools import groupby, pairwise
from typing import NamedTuple

from agent_mem.index.tokens import fold, humps, is_unspaced, words
from agent_mem.model.text.stop_words import STOP_WORDS
from agent_mem.search.verb_forms import forms_of

_MOST_TERMS = 48


class Term(NamedTuple):
    """One word of the question."""

    word: str
    # Spellings of the whole: `getUser` is also the phrase `get user`.
    whole: tuple[str, ...]
    # Pieces that count for something alone: the `user` of `user_id`.
    parts: tuple[str, ...] = ()

    @property
    def is_unspaced(self) -> bool:
        return is_unspaced(self.word[0])


def phrase(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def any_of(phrases: "list[str] | tuple[str, ...]") -> str:
    return "(" + " OR ".join(map(phrase, phrases)) + ")"


def terms_of(query: str, most: int = _MOST_TERMS) -> list[Term]:
    """Stop words count only in a question that has nothing else."""
    terms: dict[str, Term] = {}
    for chunk in dict.fromkeys(query.replace("\0", " ").split()):
        if chunk.isascii() and chunk.isalpha() and chunk.islower():
            # Most words are this plain, and a hook reads hundreds of them.
            terms.setdefault(chunk, Term(chunk, tuple(dict.fromkeys((chunk, *forms_of(chunk))))))
            continue
        for unspaced, run in groupby(words(fold(chunk)), key=lambda word: is_unspaced(word[0])):
            term = (_characters if unspaced else _spaced)(list(run))
            terms.setdefault(term.word, term)
    telling = [term for term in terms.values() if not STOP_WORDS.issuperset(term.word.split())]
    return (telling or list(terms.values()))[:most]


def _characters(run: list[str]) -> Term:
    """Most words of these scripts have two characters, and nothing says where they start."""
    run = run[:64]
    pairs = tuple(dict.fromkeys(map(" ".join, pairwise(run)))) if len(run) > 2 else ()
    return Term(" ".join(run), (" ".join(run),), pairs)


def _spaced(run: list[str]) -> Term:
    if len(run) == 2 and run[1] == "s":
        run = run[:1]
    run = run[:16]
    pieces = [piece.lower() for word in run for piece in humps(word)][:32]
    word = " ".join(run).lower()
    whole = tuple(dict.fromkeys((word, *forms_of(word), " ".join(pieces))))
    parts = dict.fromkeys((*map(str.lower, run), *pieces))
    return Term(word, whole, tuple(p for p in parts if len(p) > 1 and p not in STOP_WORDS and p not in whole))
