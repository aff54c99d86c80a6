"""The one way to pass text that amem teaches. In quotes, a shell changes backticks and `$`, or trips on apostrophes."""


def with_text(command: str, text: str = "TEXT") -> str:
    """The command, whose `-` reads `text`. Print it unindented, or its last line does not end the text."""
    return f"{command} <<'EOF'\n{text}\nEOF"
