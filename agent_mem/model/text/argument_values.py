"""Parses the various ways in which agents write lists, kinds and importances, on the command line and over MCP."""

from collections.abc import Iterable

from agent_mem.errors import AmemError
from agent_mem.model.entry import IMPORTANCES, KINDS


def list_items(given: Iterable[str]) -> tuple[str, ...]:
    """Returns the values, splitting any that is itself a list, such as `["a", "b"]` or `#a #b`."""
    return tuple(item for value in given for item in _items_in(value))


def _items_in(value: str) -> list[str]:
    text = value.strip()
    if text.startswith("#") and all(word.startswith("#") for word in text.split()):
        return text.split()
    is_bracketed = text[:1] + text[-1:] in ("[]", "{}")
    # Brackets alone do not make a list: `[wip]` can be a tag, and `[id]` a folder.
    if not is_bracketed or not (text == "[]" or any(mark in text for mark in ",\"'")):
        return [value]
    import json

    try:
        items = json.loads(text)
    except (ValueError, RecursionError):
        items = [part.strip().strip("\"'") for part in text[1:-1].split(",")]
    if not isinstance(items, list) or not all(type(item) in (str, int) for item in items):
        raise AmemError(f"{text[:60]!r} is not a list of words.", 'Write it as a,b or as ["a", "b"].')
    return list(map(str, items))


def kind_named(given: str) -> str:
    """Normalises a kind that may be plural or in capitals. An unknown one is left for the caller to refuse."""
    name = given.strip().lower()
    return next((kind for kind in (name, name.removesuffix("s")) if kind in KINDS), given)


def kinds_named(given: Iterable[str]) -> tuple[str, ...]:
    """Normalises a list of kinds, whose items may themselves be lists or be separated by commas."""
    return tuple(kind_named(part) for item in list_items(given) for part in item.split(","))


def importance_named(given: str) -> str:
    """Normalises an importance that may be in capitals or just its first letter. An unknown one is returned as is."""
    name = given.strip().lower()
    return next((level for level in IMPORTANCES if name in (level, level[0])), given)
