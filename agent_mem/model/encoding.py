from agent_mem.errors import AmemError


def decode(data: bytes, name: str) -> str:
    """UTF-8 as text, with any BOM and line ends kept, so that it encodes to the same bytes."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AmemError(f"{name} is not UTF-8 text (line {line}).", "Save it again as UTF-8.") from None


def plain(text: str) -> str:
    """Text without what editors add to it: a BOM, and CR before LF."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def newline_of(text: str) -> str:
    end = text.find("\n")
    return "\r\n" if end > 0 and text[end - 1] == "\r" else "\n"
