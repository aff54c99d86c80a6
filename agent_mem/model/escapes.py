"""Two reversible escapes: one for words in comments and folder names, one for an entry's text."""

import re

_WORD_SPECIALS = frozenset("%,<>=@ ")


def quote(word: str, specials: frozenset[str] = _WORD_SPECIALS) -> str:
    """Percent-encodes the characters of `word` that are in `specials` or are not printable."""
    if word.isprintable() and specials.isdisjoint(word):
        return word
    return "".join(
        "%" + char.encode().hex("%").upper() if char in specials or not char.isprintable() else char for char in word
    )


def unquote(word: str) -> str:
    """Reverses `quote`."""
    if "%" not in word:
        return word
    # Importing urllib.parse would add several milliseconds to every command.
    return re.sub(
        r"(?:%[0-9A-Fa-f]{2})+",
        lambda run: bytes.fromhex(run[0].replace("%", "")).decode(errors="replace"),
        word,
    )


def needs_escape(text: str) -> bool:
    """Whether Markdown, git or an editor would hide, trim or mishandle part of the text."""
    return "<!--" in text or "\r" in text or "\0" in text or text != text.strip()


def escape(text: str) -> str:
    """Replaces the problem characters with HTML character references, which render as the original characters."""
    return re.sub(r"&(?=#)|<(?=!--)|[\r\0]|\A\s|\s\Z", lambda found: f"&#{ord(found[0])};", text)


def unescape(text: str) -> str:
    """Reverses `escape`."""
    return re.sub(r"&#([0-4]?[0-9]{1,4});", lambda found: chr(int(found[1])), text)
