"""Recognises the names of the store's authors in a question."""

from agent_mem.index.index import Index
from agent_mem.index.tokens import fold, words
from agent_mem.model.text.stop_words import STOP_WORDS

_ROWS_READ = 3000


def name_words(text: str) -> set[str]:
    """Returns the words that could be part of a name.

    Stop words and single letters are left out, or any question with "the" or "a" would name "The Team" or "A. Chen".
    """
    return {word for word in words(fold(text).casefold()) if len(word) > 1} - STOP_WORDS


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
