"""Adds and removes items in JSON text, which may have comments and trailing commas. Every other byte stays."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.encoding import BOM, newline_of

# The keys and list indexes that lead from the top of the document to a value.
Route = Sequence[str | int]

# An unterminated string or comment matches too, or the search would restart inside it. The JSON parser refuses it
# later.
_STRING_OR_COMMENT = r'(?P<blank>//[^\r\n]*|/\*[\s\S]*?\*/|\A\ufeff)|"(?:[^"\\\n]|\\.)*+"?|/\*[\s\S]*'
_STRING_OR_TRAILING_COMMA = r'(?:"(?:[^"\\\n]|\\.)*+"?|[\w\]}])(?:\s*+(?P<comma>,)(?=\s*+[\]}]))?'
_DECODER = json.JSONDecoder()
_SEPARATORS = re.compile(r"[\s,:]*")


class _Item(NamedTuple):
    key: str | int
    # The offsets at which the item starts (with its key, if it has one), its value starts, and its value ends.
    start: int
    value_start: int
    end: int


def parse(text: str, name: str, *, allows_comments: bool) -> dict[str, Any]:
    """Parses a JSON object. Raises an error that names the file if the text is anything else, or repeats a key."""
    hint = "Correct it, then run the command again. No file was changed."
    try:
        value = json.loads(
            _blank_comments(text) if allows_comments else text.removeprefix(BOM),
            object_pairs_hook=_refuse_duplicate_keys,
        )
    except (ValueError, RecursionError) as error:
        raise AmemError(f"{name} is not valid JSON: {error}.", hint) from None
    if not isinstance(value, dict):
        raise AmemError(f"{name} is not a JSON object.", hint)
    return value


def has_comments(text: str) -> bool:
    with_blank_bom = " " + text[1:] if text.startswith(BOM) else text
    return _blank_comments(text) != with_blank_bom


def blank_trailing_commas(text: str) -> str:
    """Replaces each comma that follows the last item of an object or list with a space."""
    characters = list(text)
    for match in re.finditer(_STRING_OR_TRAILING_COMMA, _blank_comments(text)):
        if match["comma"]:
            characters[match.start("comma")] = " "
    return "".join(characters)


def appended(text: str, route: Route, key: str | None, value: object) -> str:
    """Appends `value` to the object or list at `route`, in the style of the file. `key` is None for a list."""
    blanked, newline = _blank_comments(blank_trailing_commas(text)), newline_of(text)
    start, end = _value_span(blanked, route)
    items = _items(blanked, start)
    label = "" if key is None else json.dumps(key) + ": "
    content_end = len(text[: end - 1].rstrip())
    comma_at = items[-1].end if items else content_end
    if "\n" not in blanked.strip() and (items or route):
        separator = ", " if items else ""
        return text[:comma_at] + separator + label + json.dumps(value) + text[comma_at:]
    indent_step = found[1] if (found := re.search(r'(?m)^([ \t]+)"', blanked)) else "  "
    outer_indent = _indentation(blanked, start)
    indent = (
        _indentation(blanked, items[-1].start)
        if items and "\n" in blanked[start : items[-1].start]
        else outer_indent + indent_step
    )
    added = ("\n" + label + json.dumps(value, indent=indent_step)).replace("\n", newline + indent)
    closing = "" if items or "\n" in text[content_end:end] else newline + outer_indent
    if items and _comma_after(text, items[-1]):
        return text[:content_end] + added + "," + text[content_end:]
    comma = "," if items else ""
    return text[:comma_at] + comma + text[comma_at:content_end] + added + closing + text[content_end:]


def removed(text: str, route: Route) -> str:
    """Removes the item at `route`, and any enclosing objects and lists that this leaves empty."""
    blanked = _blank_comments(blank_trailing_commas(text))
    start, _ = _value_span(blanked, route[:-1])
    items = _items(blanked, start)
    index = [item.key for item in items].index(route[-1])
    item = items[index]
    cut = len(text[: item.start].rstrip())
    follows_line_comment = _blank_comments(text[:cut] + "x").endswith(" ")
    if follows_line_comment and not re.match(r"[ \t,]*\r?\n", text[item.end :]):
        # Keep the line break, or the text after the item would become part of the comment.
        cut = item.start
    before, after = text[:cut], text[item.end :]
    if comma := _comma_after(text, item):
        after = text[item.end : comma] + text[comma + 1 :]
    elif index:
        comma = blanked.index(",", items[index - 1].end)
        return before[:comma] + before[comma + 1 :] + after
    is_empty = len(items) == 1 and cut == start + 1 and after.lstrip()[0] in "]}"
    return removed(text, route[:-1]) if is_empty and route[:-1] else before + after


def _comma_after(text: str, item: _Item) -> int | None:
    """Returns the offset of the comma that follows the item, if there is one."""
    found = re.compile(r"\s*,").match(_blank_comments(text), item.end)
    return found.end() - 1 if found else None


def _refuse_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        ((duplicate, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {duplicate!r} stands twice")
    return found


def _blank_comments(text: str) -> str:
    """Replaces comments and a BOM with spaces, so that all offsets stay the same."""
    return re.sub(
        _STRING_OR_COMMENT, lambda match: re.sub(r"[^\n]", " ", match[0]) if match["blank"] else match[0], text
    )


def _skip_separators(blanked: str, at: int) -> int:
    found = _SEPARATORS.match(blanked, at)
    return found.end() if found else at


def _items(blanked: str, start: int) -> list[_Item]:
    """Returns the items of the object or list that opens at offset `start`."""
    items: list[_Item] = []
    at = _skip_separators(blanked, start + 1)
    while blanked[at] not in "]}":
        key, after_key = _DECODER.raw_decode(blanked, at) if blanked[start] == "{" else (len(items), at)
        value_start = _skip_separators(blanked, after_key)
        items.append(_Item(key, at, value_start, _DECODER.raw_decode(blanked, value_start)[1]))
        at = _skip_separators(blanked, items[-1].end)
    return items


def _value_span(blanked: str, route: Route) -> tuple[int, int]:
    """Returns the start and end offsets of the value at `route`."""
    start, end = _skip_separators(blanked, 0), len(blanked.rstrip())
    for key in route:
        start, end = next((item.value_start, item.end) for item in _items(blanked, start) if item.key == key)
    return start, end


def _indentation(blanked: str, at: int) -> str:
    """Returns the indentation of the line that contains offset `at`."""
    line = blanked[blanked.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]
