"""Tells a numbered list or a log from many claims that disagree about one value."""

from collections.abc import Sequence

from agent_mem.model.text.similarity import is_number, words_of

# A number that follows one of these words is a value, as in "expires after 5" or "port 8080".
_BEFORE_A_VALUE = frozenset(
    [
        "is",
        "are",
        "be",
        "to",
        "at",
        "after",
        "every",
        "of",
        "within",
        "for",
        "than",
        "only",
        "most",
        "least",
        "max",
        "maximum",
        "min",
        "minimum",
        "limit",
        "port",
        "version",
    ]
)
_RULE_WORDS = frozenset(("use", "uses", "must", "should", "require", "requires", "need", "needs"))
_NOT_UNITS = frozenset(("is", "was", "has", "does", "as"))


def is_numbered_series(texts: Sequence[str]) -> bool:
    """Whether texts that differ only in their numbers are about different things, as "Deployed build 7" and 8 are."""
    one, other = words_of(texts[0]), words_of(texts[-1])
    at = next((at for at, word in enumerate(one) if is_number(word) and other[at : at + 1] != [word]), None)
    if at is None:
        return True
    if _is_value(one, at):
        return False
    # What is left is a log if it tells of an event, and a list if its numbers count up.
    numbers = [words[at] for words in map(words_of, texts) if at < len(words)]
    return one[0].endswith("ed") or _count_up(numbers)


def _is_value(words: list[str], at: int) -> bool:
    if not _RULE_WORDS.isdisjoint(words[:at]) or (at and words[at - 1] in _BEFORE_A_VALUE):
        return True
    following = words[at + 1] if at + 1 < len(words) else ""
    has_plural_unit = following.endswith("s") and following not in _NOT_UNITS
    # In "Berth 5 holds ferries", the word after the number is a verb.
    return (has_plural_unit and at > 1) or (words[at][0].isdigit() and words[at][-1].isalpha() and len(words[at]) < 7)


def _count_up(numbers: list[str]) -> bool:
    values = [int(number) for number in numbers if number.isdecimal() and len(number) < 20]
    return len(values) == len(numbers) and max(values) - min(values) < 2 * len(values)
