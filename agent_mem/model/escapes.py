"""Two reversible escapes: one for words in comments and folder names, one for an entry's text."""

import re

_WORD_SPECIALS = frozenset("%,<>=@ ")


def quote(word: str, specials: frozenset[str] = _WORD_SPECIALS) -> str:
    if word.isprintable() and specials.isdisjoint(word):
        return word
    return "".join(
        "%" + char.encode().hex("%").upper() if char in specials or not char.isprintable() else char for char in word
    )


def unquote(word: str) -> str:
    if "%" not in word:
        return word
    # urllib.parse would add several milliseconds to every command.
    return re.sub(
        r"(?:%[0-9A-Fa-f]{2})+",
        lambda run: bytes.fromhex(run[0].replace("%", "")).decode(errors="replace"),
        word,
    )


def needs_escape(text: str) -> bool:
    """Whether Markdown, git or an editor would hide, trim or choke on part of it."""
    return "<!--" in text or "\r" in text or "\0" in text or text != text.strip()


def escape(text: str) -> str:
    """Character references, which show as the characters themselves when rendered."""
    return re.sub(r"&(?=#)|<(?=!--)|[\r\0]|\A\s|\s\Z", lambda found: f"&#{ord(found[0])};", text)


def unescape(text: str) -> str:
    return re.sub(r"&#([0-4]?[0-9]{1,4});", lambda found: chr(int(found[1])), text)
