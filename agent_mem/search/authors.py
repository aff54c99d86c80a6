"""Recognises the names of the store's authors in a question."""

from collections.abc import Iterable

from agent_mem.index.index import Index
from agent_mem.index.tokens import fold, words
from agent_mem.model.text.stop_words import STOP_WORDS

_ROWS_READ = 3000
# The word after one of these is often a person.
_BEFORE_A_PERSON = ("by", "did", "does", "has", "said", "told", "asked")


def name_words(text: str) -> set[str]:
    """Returns the words that could be part of a name.

    Stop words and single letters are left out, or any question with "the" or "a" would name "The Team" or "A. Chen".
    """
    return {word for word in words(fold(text).casefold()) if len(word) > 1} - STOP_WORDS


def is_named_in(question: str, author: str) -> bool:
    """Whether the question names the author. A word must be written as a name: "the build" is not "Build Bot"."""
    name = name_words(author)
    if len(name) > 1 and " ".join(words(fold(author).casefold())) in " ".join(words(fold(question).casefold())):
        return True
    typed = words(fold(question)) if name else []
    for before, word, after in zip(["", *typed], typed, [*typed[1:], ""], strict=False):
        # A capital at the start of the question proves nothing, and nor does one in a part of a longer name.
        is_placed_as_name = after == "s" or before.lower() in _BEFORE_A_PERSON or (before and len(name) == 1)
        if word.casefold() in name and word[0].isupper() and is_placed_as_name:
            return True
    return False


def authors_matching(given: str, authors: Iterable[str]) -> list[str]:
    """Returns the authors whose name has `given` as whole words, or else anywhere. Case and accents are ignored."""
    names, wanted = {author: f" {_comparable(author)} " for author in authors}, _comparable(given)
    as_words = [author for author, name in names.items() if f" {wanted} " in name or author == given]
    return as_words or [author for author, name in names.items() if wanted and wanted in name]


def _comparable(name: str) -> str:
    from unicodedata import combining, normalize

    letters = (char for char in normalize("NFD", fold(name).casefold()) if not combining(char))
    return " ".join(words("".join(letters)))


def author_names(index: Index) -> set[str]:
    """Returns the words in authors' names. Only the newest rows are read, so the cost does not grow with the store."""
    query = f"SELECT DISTINCT author FROM (SELECT author FROM rows ORDER BY num DESC LIMIT {_ROWS_READ})"
    return {word for (author,) in index.database.execute(query) for word in name_words(author)}


def without_authors(index: Index, question: str) -> str:
    """Returns the question without authors' names, or unchanged if it has no other words.

    The author is a separate ranking signal. In an embedding, a name would favour every text that mentions it.
    """
    names = author_names(index)

    def is_name(word: str) -> bool:
        parts = name_words(word)
        return bool(parts) and parts <= names

    rest = " ".join(word for word in question.split() if not is_name(word))
    return rest if name_words(rest) else question
