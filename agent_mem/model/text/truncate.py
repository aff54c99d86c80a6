"""Any text as one short line."""


def shortened(text: str, width: int) -> str:
    """Nothing in it can start a new line or steer a terminal."""
    line = " ".join(text[: 4 * width].split())
    if not line.isprintable():
        line = "".join(char if char.isprintable() or char in "\u200c\u200d" else " " for char in line)
    return line if len(line) <= width and len(text) <= 4 * width else line[: width - 1].rstrip() + "…"
