"""Picks the error's own words out of a command's output, and recognises the same error again."""

import re
from functools import lru_cache

# The first of these patterns that matches a line gives its rank, and the first line of the best rank is the error.
# Testing for its cues first saves compiling most of them.
_RANKS = (
    (("error", "exception"), r"(?:^|\s)[\w.]*[A-Za-z](?:Error|Exception)(?: \[\w+\])?: \S"),
    (("error", "fatal", "panic"), r"(?i)(?:^|[:)] |- )(?:(?:fatal )?error(?:\[\w+\]| \w*\d+)?|fatal|panic): \S"),
    (
        ("not found", "no such", "denied", "refused", "cannot ", "undefined", "in use", "no module", "panicked"),
        r"(?i)(?:command |: )not found|no such file|(?:permission|access) denied|connection refused|no module named"
        r"|cannot (?:find|open|connect)|undefined(?: reference|: )|already in use| panicked at ",
    ),
    (("",), r"^E {2,}\S|^(?:npm )?(?:ERR!|ERROR\b|error\b)|^[\w.]*[a-z](?:Error|Exception)$"),
    (
        ("fail", "error", "not ok"),
        r"^(?:--- )?FAIL(?:ED)?\b|^not ok |\b[1-9]\d* (?:failed|failing|failures?|errors?)\b",
    ),
)
# Clients put these around the output.
_WRAPPER_LINES = ("Exit code", "Exit Code", "Process Group PGID", "<untrusted_", "</untrusted_", "<shellId", "<exited")
_COMMON_WORDS = frozenset(
    """assert assertionerror e err error errors exception expected fail failed failure false got none true""".split()  # noqa: SIM905
)
_MAX_LINE_LENGTH = 240
_SAME_SHARE = 0.85


def stated_error(output: str) -> str:
    """Returns the line that best states an error, or an empty string if none plainly does.

    A line such as "AssertionError" fits many errors, so the next best line is added to it.
    """
    lines, lowered = _lines(output), output.lower()
    found: list[str] = []
    for cues, pattern in _RANKS:
        if any(cue in lowered for cue in cues):
            found += filter(re.compile(pattern).search, lines)
            found = list(dict.fromkeys(found))
        if any(_telling_words(line) for line in found[:2]):
            break
    chosen = found[:1] if found and _telling_words(found[0]) else found[:2]
    return "; ".join(line.removeprefix("E  ").strip() for line in chosen)


def last_words(output: str) -> str:
    """Returns the end of the output, which stands for the error of a command that is known to have failed."""
    return "; ".join(_lines(output)[-2:])


def has_same_error(output: str, error: str) -> bool:
    """Whether nearly all of the error's words are in the output. Numbers and folders may differ."""
    own = _telling_words(error)
    return bool(own) and len(own & _words_in_output(output)) >= _SAME_SHARE * len(own)


@lru_cache(maxsize=1)
def _words_in_output(output: str) -> set[str]:
    return _telling_words(" ".join(_lines(output)))


def error_key(error: str) -> str:
    """Returns a text that is the same each time that the error occurs."""
    return " ".join(sorted(_telling_words(error))) or error


def _lines(output: str) -> list[str]:
    if len(output) > 16_000:
        output = f"{output[:6000]}\n{output[-10_000:]}"
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", output)
    lines = (line.removeprefix("Output: ").strip()[:_MAX_LINE_LENGTH] for line in output.splitlines())
    return [line for line in lines if line and line != "(empty)" and not line.startswith(_WRAPPER_LINES)]


def _telling_words(text: str) -> set[str]:
    names = " ".join(word.rstrip("/").rpartition("/")[2] for word in text.lower().split())
    words = "".join(char if char.isalnum() or char == "_" else " " for char in names).split()
    return {word for word in words if not word[0].isdigit()} - _COMMON_WORDS
