"""Adding to and taking from JSON text, with or without comments, while every other byte stays."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.encoding import BOM, newline_of

Route = Sequence[str | int]

# What is never closed matches too, or the search would start again inside it. The JSON parser then refuses it.
_STRING_OR_COMMENT = r'(?P<blank>//[^\r\n]*|/\*[\s\S]*?\*/|\A\ufeff)|"(?:[^"\\\n]|\\.)*+"?|/\*[\s\S]*'
_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[\s,:]*")


class _Item(NamedTuple):
    key: str | int
    # Where its key starts, where its value starts, and where that ends.
    start: int
    value: int
    end: int


def parse(text: str, name: str, *, allows_comments: bool) -> dict[str, Any]:
    hint = "Correct it, then run the command again. No file was changed."
    try:
        value = json.loads(_blanked(text) if allows_comments else text.removeprefix(BOM), object_pairs_hook=_once)
    except (ValueError, RecursionError) as error:
        raise AmemError(f"{name} is not valid JSON: {error}.", hint) from None
    if not isinstance(value, dict):
        raise AmemError(f"{name} is not a JSON object.", hint)
    return value


def has_comments(text: str) -> bool:
    return _blanked(text) != text.replace(BOM, " ", int(text.startswith(BOM)))


def appended(text: str, route: Route, key: str | None, value: object) -> str:
    """With one more item, last in the object (under `key`) or list at `route`, in the style of the file."""
    bare, newline = _blanked(text), newline_of(text)
    start, end = _span(bare, route)
    items = _items(bare, start)
    label = "" if key is None else json.dumps(key) + ": "
    at = len(text[: end - 1].rstrip())
    comma = items[-1].end if items else at
    if "\n" not in bare.strip() and (items or route):
        return text[:comma] + ", " * bool(items) + label + json.dumps(value) + text[comma:]
    step = found[1] if (found := re.search(r'(?m)^([ \t]+)"', bare)) else "  "
    outer = _indentation(bare, start)
    indent = _indentation(bare, items[-1].start) if items and "\n" in bare[start : items[-1].start] else outer + step
    added = ("\n" + label + json.dumps(value, indent=step)).replace("\n", newline + indent)
    closing = "" if items or "\n" in text[at:end] else newline + outer
    return text[:comma] + "," * bool(items) + text[comma:at] + added + closing + text[at:]


def removed(text: str, route: Route) -> str:
    """Without the item at `route`, nor the objects and lists that this leaves empty."""
    bare = _blanked(text)
    start, _ = _span(bare, route[:-1])
    items = _items(bare, start)
    place = [item.key for item in items].index(route[-1])
    item = items[place]
    cut = len(text[: item.start].rstrip())
    follows_line_comment = _blanked(text[:cut] + "x").endswith(" ")
    if follows_line_comment and not re.match(r"[ \t,]*\r?\n", text[item.end :]):
        # What follows must not move up into a comment.
        cut = item.start
    before, after = text[:cut], text[item.end :]
    if place + 1 < len(items):
        comma = bare.index(",", item.end)
        return before + text[item.end : comma] + text[comma + 1 :]
    if place:
        comma = bare.index(",", items[place - 1].end)
        return before[:comma] + before[comma + 1 :] + after
    is_empty = cut == start + 1 and after.lstrip()[0] in "]}"
    return removed(text, route[:-1]) if is_empty and route[:-1] else before + after


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        ((twice, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {twice!r} stands twice")
    return found


def _blanked(text: str) -> str:
    """With spaces in place of comments and a BOM, so that positions stay."""
    return re.sub(_STRING_OR_COMMENT, lambda at: re.sub(r"[^\n]", " ", at[0]) if at["blank"] else at[0], text)


def _skip(bare: str, at: int) -> int:
    found = _SPACE.match(bare, at)
    return found.end() if found else at


def _items(bare: str, start: int) -> list[_Item]:
    items: list[_Item] = []
    at = _skip(bare, start + 1)
    while bare[at] not in "]}":
        key, after_key = _DECODER.raw_decode(bare, at) if bare[start] == "{" else (len(items), at)
        value = _skip(bare, after_key)
        items.append(_Item(key, at, value, _DECODER.raw_decode(bare, value)[1]))
        at = _skip(bare, items[-1].end)
    return items


def _span(bare: str, route: Route) -> tuple[int, int]:
    start, end = _skip(bare, 0), len(bare.rstrip())
    for key in route:
        start, end = next((item.value, item.end) for item in _items(bare, start) if item.key == key)
    return start, end


def _indentation(bare: str, at: int) -> str:
    line = bare[bare.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]
