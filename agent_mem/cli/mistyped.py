"""Which command a person meant by a word that names none."""

from difflib import SequenceMatcher

# The words of git, of a shell and of other memory tools.
_SAID_ELSEWHERE = {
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
_LEAST_LIKENESS = 0.65


def commands_meant(word: str, commands: list[str]) -> list[str]:
    """The nearest; several only where they are equally near."""
    word = word.lower()[:40]
    if word in _SAID_ELSEWHERE:
        return [_SAID_ELSEWHERE[word]]
    likeness = {name: _likeness(word, name) for name in commands}
    best = max(*likeness.values(), _LEAST_LIKENESS)
    return [name for name in commands if likeness[name] == best]


def _likeness(word: str, name: str) -> float:
    if sorted(word) == sorted(name):
        return 1
    return max(SequenceMatcher(None, word, name).ratio(), 0.8 * (len(word) > 1 and name.startswith(word)))
