"""Decodes the bytes of files, and handles byte order marks (BOMs) and line ends."""

import re

from agent_mem.errors import AmemError

# Web pages and word processors insert this where a space was typed.
NO_BREAK_SPACE = "\xa0"
BOM = "\ufeff"
CR_HINT = "Save it again with LF or CRLF line ends."


def decode(data: bytes, name: str) -> str:
    """Decodes UTF-8, keeping any BOM and the line ends, so that the text encodes back to the same bytes."""
    # Without a BOM, English text in UTF-16 is also valid UTF-8, so look for its zero bytes.
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0\0\0" in (data[0:6:2], data[1:6:2]):
        raise AmemError(f"{name} is not UTF-8 text: it looks like UTF-16.", "Save it again as UTF-8.")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AmemError(f"{name} is not UTF-8 text (line {line}).", "Save it again as UTF-8.") from None


def decode_markdown(data: bytes, name: str) -> str:
    """Decodes a file of the store, and refuses it if its lines end in CR alone."""
    return check_line_ends(decode(data, name), name)


def check_line_ends(text: str, name: str) -> str:
    """Returns `text` unchanged, or raises an error if it uses a lone CR as a line end.

    The parser treats a lone CR as text, so it would silently miss the entries and front matter of such a file.
    """
    if "\r" in text and (
        re.match(r"\ufeff?---\r[^\r\n]", text) or re.search(r"\r(?:[-*+]|###)\s\[\d{4}-\d\d-\d\d", text)
    ):
        raise AmemError(f"{name} has lines that end in CR alone.", CR_HINT)
    return text


def lenient_text(data: bytes | None) -> str:
    """Decodes text that is only looked at and never written back, so that a bad byte does no harm."""
    return (data or b"").decode(errors="replace")


def without_surrogates(text: str) -> str:
    """Replaces the lone surrogates that arguments and JSON can hold, and that SQLite and UTF-8 refuse."""
    return text.encode(errors="replace").decode()


def bom_of(text: str) -> str:
    return BOM if text.startswith(BOM) else ""


def plain(text: str) -> str:
    """Removes what editors add to text: a BOM, and the CR before each LF."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def newline_of(text: str) -> str:
    """Returns the line end that the first line uses: CRLF or LF."""
    end = text.find("\n")
    return "\r\n" if end > 0 and text[end - 1] == "\r" else "\n"
