"""The forms in which agents give lists, kinds and importances. The command line and MCP both read them here."""

from collections.abc import Iterable

from agent_mem.errors import AmemError
from agent_mem.model.entry import IMPORTANCES, KINDS


def list_items(given: Iterable[str]) -> tuple[str, ...]:
    """The values, with each one that is itself a list, such as `["a", "b"]` or `#a #b`, taken apart."""
    return tuple(item for value in given for item in _items_in(value))


def _items_in(value: str) -> list[str]:
    text = value.strip()
    if text.startswith("#") and all(word.startswith("#") for word in text.split()):
        return text.split()
    is_bracketed = text[:1] + text[-1:] in ("[]", "{}")
    # `[wip]` is a tag, and `[id]` a folder.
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
    """The kind, also from its plural or capitals. An unknown one comes back unchanged, for the caller to refuse."""
    name = given.strip().lower()
    return next((kind for kind in (name, name.removesuffix("s")) if kind in KINDS), given)


def kinds_named(given: Iterable[str]) -> tuple[str, ...]:
    return tuple(kind_named(part) for item in list_items(given) for part in item.split(","))


def importance_named(given: str) -> str:
    """The importance, also from its first letter or capitals. An unknown one comes back unchanged."""
    name = given.strip().lower()
    return next((level for level in IMPORTANCES if name in (level, level[0])), given)
