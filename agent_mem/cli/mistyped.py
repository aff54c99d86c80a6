"""Suggests the command that the user meant when they typed an unknown one."""

from difflib import SequenceMatcher

# Maps the command names of git, the shell and other memory tools to amem's.
_SYNONYMS = {
    **dict.fromkeys(("add", "save", "note", "store"), "remember"),
    **dict.fromkeys(("rm", "delete", "remove"), "forget"),
    **dict.fromkeys(("ls", "list"), "recall"),
    **dict.fromkeys(("find", "grep", "query"), "search"),
    **dict.fromkeys(("clone", "fetch"), "pull"),
    **dict.fromkeys(("revert", "reset"), "undo"),
    "checkout": "switch",
    "edit": "update",
    "topics": "entities",
    "topic": "entity",
    "cat": "read",
    "history": "log",
    "context": "snapshot",
    "version": "--version",
}
_MIN_SIMILARITY = 0.65


def suggest_commands(word: str, commands: list[str]) -> list[str]:
    """Returns the closest command, several if they are equally close, or none if no command is close enough."""
    word = word.lower()[:40]
    if word in _SYNONYMS:
        return [_SYNONYMS[word]]
    scores = {name: _similarity(word, name) for name in commands}
    best = max(*scores.values(), _MIN_SIMILARITY)
    return [name for name in commands if scores[name] == best]


def _similarity(word: str, name: str) -> float:
    """Returns a score from 0 to 1. Swapped letters score 1, and a prefix of two or more letters at least 0.8."""
    if sorted(word) == sorted(name):
        return 1
    ratio = SequenceMatcher(None, word, name).ratio()
    is_prefix = len(word) > 1 and name.startswith(word)
    return max(ratio, 0.8) if is_prefix else ratio
