"""Text as the full-text index sees it. SQLite splits and stems words; this covers what it would miss."""

import re

# Letters that Unicode does not decompose, and names that are mostly punctuation.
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
    """Each character of an unspaced script becomes a word, so that a phrase finds any run of them."""
    for symbol, name in _SYMBOL_NAMES:
        text = text.replace(symbol, name)
    if text.isascii():
        return text
    import unicodedata

    text = unicodedata.normalize("NFKC", text).translate(_LETTERS)
    return "".join([f" {char} " if is_unspaced(char) else char for char in text])


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def humps(word: str) -> list[str]:
    """`getUserById` as its four words."""
    return [word] if word[1:].islower() or word.isupper() else re.split(_HUMP, word)


def searchable(text: str) -> str:
    """The text, followed by the words inside its camel-case names."""
    text = fold(text)
    names = re.findall(r"(?<![A-Za-z0-9])[A-Za-z0-9]*?(?:[a-z][A-Z]|[A-Z0-9][A-Z][a-z]{2})[A-Za-z0-9]*", text)
    return " ".join((text, *(" ".join(humps(name)) for name in dict.fromkeys(names))))
