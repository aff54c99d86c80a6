import re

from agent_mem.errors import AmemError

# Web pages and word processors put it where a space was typed.
NO_BREAK_SPACE = "\xa0"
BOM = "\ufeff"
CR_HINT = "Save it again with LF or CRLF line ends."


def decode(data: bytes, name: str) -> str:
    """UTF-8 as text, with any BOM and line ends kept, so that it encodes to the same bytes."""
    # With no BOM, UTF-16 of plain English would pass for UTF-8.
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0\0\0" in (data[0:6:2], data[1:6:2]):
        raise AmemError(f"{name} is not UTF-8 text: it looks like UTF-16.", "Save it again as UTF-8.")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AmemError(f"{name} is not UTF-8 text (line {line}).", "Save it again as UTF-8.") from None


def decode_markdown(data: bytes, name: str) -> str:
    """As `decode`, for a file of the store."""
    return with_known_line_ends(decode(data, name), name)


def with_known_line_ends(text: str, name: str) -> str:
    """A lone CR is text. Where it stands for a line end, entries and front matter would silently go unread."""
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
    """Text without what editors add to it: a BOM, and CR before LF."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def newline_of(text: str) -> str:
    end = text.find("\n")
    return "\r\n" if end > 0 and text[end - 1] == "\r" else "\n"
