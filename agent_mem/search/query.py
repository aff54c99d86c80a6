"""Splits a question into full-text search terms. Nothing in the question is interpreted as query syntax."""

from itertools import groupby, pairwise
from typing import NamedTuple

from agent_mem.index.tokens import fold, humps, is_unspaced, words
from agent_mem.model.text.stop_words import STOP_WORDS
from agent_mem.model.text.technologies import other_names
from agent_mem.search.verb_forms import forms_of

_MAX_TERMS = 48
_WEIGHT_OF_PART = 0.75


class Term(NamedTuple):
    """One word of the question."""

    word: str
    # These are the spellings of the whole word: `getUser` is also the phrase `get user`.
    whole: tuple[str, ...]
    # These pieces also match by themselves, such as the `user` of `user_id`.
    parts: tuple[str, ...] = ()

    @property
    def is_unspaced(self) -> bool:
        """Whether the word is in a script that has no spaces between words, such as Chinese."""
        return is_unspaced(self.word[0])


class Keyword(NamedTuple):
    """What gets a score: a whole term, or one of its parts."""

    spellings: tuple[str, ...]
    weight: float = 1
    # The parts are keywords too, so a row that has this keyword has those as well.
    has_parts: bool = False

    @property
    def word(self) -> str:
        return self.spellings[0]


def phrase(text: str) -> str:
    """Quotes text as an FTS5 phrase."""
    return '"' + text.replace('"', '""') + '"'


def any_of(phrases: "list[str] | tuple[str, ...]") -> str:
    """Returns an FTS5 expression that matches any of the phrases."""
    return "(" + " OR ".join(map(phrase, phrases)) + ")"


def terms_of(query: str, most: int = _MAX_TERMS, *, needs_one: bool = True) -> list[Term]:
    """Returns the first `most` distinct terms. Stop words are dropped, unless it `needs_one` and has nothing else."""
    terms: dict[str, Term] = {}
    for chunk in dict.fromkeys(query.replace("\0", " ").split()):
        if chunk.isascii() and chunk.isalpha() and chunk.islower():
            # This is a fast path: most words are plain lower case, and a hook parses hundreds of them.
            terms.setdefault(chunk, Term(chunk, tuple(dict.fromkeys((chunk, *forms_of(chunk))))))
            continue
        for unspaced, group in groupby(words(fold(chunk)), key=lambda word: is_unspaced(word[0])):
            run = list(group)
            term = _unspaced_term(run) if unspaced else _spaced_term(run)
            terms.setdefault(term.word, term)
    significant = [term for term in terms.values() if not STOP_WORDS.issuperset(term.word.split())]
    return (significant if significant or not needs_one else list(terms.values()))[:most]


def keywords_of(terms: list[Term]) -> list[Keyword]:
    """Returns a keyword for each term and for each of its parts, in order and without repeats."""
    keywords: dict[str, Keyword] = {}
    for term in terms:
        keywords[term.word] = Keyword((*term.whole, *other_names(term.word)), has_parts=bool(term.parts))
        for part in term.parts:
            keywords.setdefault(part, Keyword((part,), _WEIGHT_OF_PART))
    return list(keywords.values())


def _unspaced_term(run: list[str]) -> Term:
    """Returns the term for a run of characters in a script without spaces.

    Its parts are all adjacent pairs, because most words have two characters and nothing marks where they start.
    """
    run = run[:64]
    pairs = tuple(dict.fromkeys(map(" ".join, pairwise(run)))) if len(run) > 2 else ()
    return Term(" ".join(run), (" ".join(run),), pairs)


def _spaced_term(run: list[str]) -> Term:
    """Returns the term for words joined by punctuation, such as `user_id`. A possessive "s" is dropped."""
    if len(run) == 2 and run[1] == "s":
        run = run[:1]
    run = run[:16]
    pieces = [piece.lower() for word in run for piece in humps(word)][:32]
    word = " ".join(run).lower()
    whole = tuple(dict.fromkeys((word, *forms_of(word), " ".join(pieces))))
    parts = dict.fromkeys((*map(str.lower, run), *pieces))
    return Term(word, whole, tuple(p for p in parts if len(p) > 1 and p not in STOP_WORDS and p not in whole))
