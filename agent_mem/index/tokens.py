"""Preparing text for the full-text index. SQLite splits and stems words, and this module adds what it misses."""

import re

# Unicode does not decompose these letters, and the names below would lose their punctuation.
_LETTERS = str.maketrans(
    {"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "ß": "ss", "æ": "ae", "Æ": "AE"}
    | {"œ": "oe", "Œ": "OE", "ı": "i", "’": "'", "ё": "е", "Ё": "Е"}
)
_SYMBOL_NAMES = (("C++", " cplusplus "), ("c++", " cplusplus "), ("C#", " csharp "), ("c#", " csharp "))
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where a space does not end each word.
_UNSPACED = (
    ("\u0e00", "\u0eff"),
    ("\u1000", "\u109f"),
    ("\u1780", "\u17ff"),
    ("\u3040", "\u30ff"),
    ("\u3400", "\u9fff"),
    ("\uac00", "\ud7af"),
    ("\U00020000", "\U0003ffff"),
)
_HUMP = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})"


def is_unspaced(char: str) -> bool:
    return char >= "\u0e00" and any(first <= char <= last for first, last in _UNSPACED)


def fold(text: str) -> str:
    """Normalises letters, and makes each character of an unspaced script a word, so that a phrase finds any run of
    them.
    """
    for symbol, name in _SYMBOL_NAMES:
        text = text.replace(symbol, name)
    if text.isascii():
        return text
    import unicodedata

    text = unicodedata.normalize("NFKC", text).translate(_LETTERS)
    return text.translate({ord(char): f" {char} " for char in set(text) if is_unspaced(char)})


def words(text: str) -> list[str]:
    """Splits text into words. It uses no regex, since compiling one takes longer than most commands spend here."""
    return "".join([char if char.isalnum() else " " for char in text]).split()


def humps(word: str) -> list[str]:
    """Splits a camel-case name such as `getUserById` into its words."""
    return [word] if word[1:] == word[1:].lower() or word.isupper() else re.split(_HUMP, word)


def searchable(text: str) -> str:
    """Returns the folded text, followed by the words inside its camel-case names."""
    text = fold(text)
    mixed = [chunk for chunk in text.split() if not chunk.islower() and not chunk.istitle() and not chunk.isupper()]
    if not mixed:
        return text
    names = (humps(word) for word in dict.fromkeys(words(" ".join(mixed))))
    return " ".join((text, *(" ".join(pieces) for pieces in names if len(pieces) > 1)))
