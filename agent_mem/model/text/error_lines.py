"""Picks the error's own words out of a command's output, and recognises the same error again."""

import re
from functools import lru_cache
from itertools import pairwise

# The first of these patterns that matches a line gives its rank, and the first line of the best rank is the error.
# Testing for its cues first saves compiling most of them.
_RANKS = (
    (("error", "exception"), r"(?:^|\s)[\w.]*[A-Za-z](?:Error|Exception)(?: \[\w+\])?: \S"),
    (("error", "fatal", "panic"), r"(?i)(?:^|[:)] |- )(?:(?:fatal )?error(?:\[\w+\]| \w*\d+)?|fatal|panic): \S"),
    (
        ("found", "no such", "denied", "refused", "cannot ", "undefined", "in use", "no module", "panicked", "*** "),
        r"(?i)(?:command |: )not found|no such file|(?:permission|access) denied|connection refused|no module named"
        r"|cannot (?:find|open|connect)|undefined(?: reference| symbol|: )|already in use| panicked at |: \*\*\* ",
    ),
    (("unbound", "syntax error", "fault"), r": unbound variable|: [Ss]yntax error|Segmentation fault"),
    (("",), r"^E {2,}\S|^(?:npm )?(?:ERR!|ERROR\b|error\b)|^[\w.]*[a-z](?:Error|Exception)$"),
    (
        ("fail", "error", "not ok"),
        r"^(?:--- )?FAIL(?:ED)?\b|^not ok |\b[1-9]\d* (?:failed|failing|failures?|errors?)\b",
    ),
)
# A line with one of these only says that a step failed, and is the same for every cause. It ranks last.
_SUMMING_UP = (
    *("exit status", "exit code", "] Error ", "could not compile", "aborting due to", "Command failed"),
    *("subprocess-exited-with-error", "ELIFECYCLE", "A complete log", "Build failed", "build failed"),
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

    A line such as "AssertionError" fits many errors, so the best line that says more is added to it.
    """
    lines, lowered = _lines(output), output.lower()
    # Some runners put the message on the line after its label.
    lines = [f"{line[:-3]} {after}" if line.endswith(": |-") else line for line, after in pairwise((*lines, ""))]
    found: list[str] = []
    summaries: list[str] = []
    for cues, pattern in _RANKS:
        if any(cue in lowered for cue in cues):
            for line in filter(re.compile(pattern).search, lines):
                (summaries if any(words in line for words in _SUMMING_UP) else found).append(line)
        if any(map(_telling_words, found)):
            break
    found = list(dict.fromkeys(found or summaries))
    chosen = found[:1] + [line for line in found if _telling_words(line)][:1]
    return "; ".join(line.removeprefix("E  ").strip() for line in dict.fromkeys(chosen))


def last_words(output: str) -> str:
    """Returns the end of the output, which stands for the error of a command that is known to have failed."""
    return "; ".join(_lines(output)[-2:])


def has_same_error(output: str, error: str) -> bool:
    """Whether nearly all of the error's words are in the output. Numbers and folders may differ, but no quoted name."""
    own, present = _telling_words(error), _words_in_output(output)
    if not own or len(own & present) < _SAME_SHARE * len(own):
        return False
    return _telling_words(" ".join(re.findall(r"""(?<!\w)[`'"\u2018]([^`'"\u2019]+)""", error))) <= present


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
