"""Shortens any text to one line for display."""


def shortened(text: str, width: int) -> str:
    """Returns the text as one line of at most `width` characters, with no line breaks or terminal control codes."""
    line = " ".join(text[: 4 * width].split())
    if not line.isprintable():
        line = "".join(char if char.isprintable() or char in "\u200c\u200d" else " " for char in line)
    return line if len(line) <= width and len(text) <= 4 * width else line[: width - 1].rstrip() + "…"
