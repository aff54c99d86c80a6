"""Telling that a word of a question names one of the store's authors."""

from agent_mem.index.index import Index
from agent_mem.index.tokens import fold, words
from agent_mem.model.text.stop_words import STOP_WORDS

_ROWS_READ = 3000


def name_words(text: str) -> set[str]:
    """So that "The Team" and "A. Chen" are not named by every question that has "the" or "a"."""
    return {word for word in words(fold(text).casefold()) if len(word) > 1} - STOP_WORDS


def author_names(index: Index) -> set[str]:
    """Those of the rows indexed last, which keeps the cost level."""
    query = f"SELECT DISTINCT author FROM (SELECT author FROM rows ORDER BY num DESC LIMIT {_ROWS_READ})"
    return {word for (author,) in index.database.execute(query) for word in name_words(author)}


def without_authors(index: Index, question: str) -> str:
    """Who said it is a signal of its own. Left in, a name draws a model to every text that has the name."""
    names = author_names(index)
    rest = " ".join(word for word in question.split() if not (found := name_words(word)) or not found <= names)
    return rest if name_words(rest) else question
