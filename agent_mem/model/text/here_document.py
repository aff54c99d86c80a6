"""Formats a shell here-document, which is the only way to pass text that amem teaches to agents.

In quoted text, a shell expands backticks and `$`, or ends the string at an apostrophe.
"""


def with_text(command: str, text: str = "TEXT") -> str:
    """Returns `command` with a here-document that feeds `text` to its `-` argument.

    Print it unindented, or the shell will not recognise the closing `EOF`.
    """
    return f"{command} <<'EOF'\n{text}\nEOF"
