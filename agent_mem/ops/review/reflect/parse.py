"""Parses a reflection's Markdown into sections, their items, and the fields of each item."""

import re
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.markdown.conflict_markers import fence_after

# A heading belongs to the first section that has one of its words.
_SECTIONS = {
    "patterns": ("pattern",),
    "validated": ("decision", "validated"),
    "lessons": ("lesson",),
    "compatible": ("not contradict", "not a contradict", "dismissed"),
    "contradictions": ("contradict",),
    "stale": ("stale",),
    "gaps": ("gap", "new entr"),
    "themes": ("theme",),
    "summary": ("summar",),
}
_FIELD_NAMES = "type|text|problem|resolution|tags"
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
_BULLET = re.compile(r"(?:[-*+]|\d{1,3}[.)])(?:[ \t]+|$)")
_FIELD = re.compile(rf"\*{{0,2}}({_FIELD_NAMES})\*{{0,2}}:\*{{0,2}}[ \t]*", re.IGNORECASE)
_NEXT_FIELD = re.compile(rf"[,;|] ?(?=(?:{_FIELD_NAMES}):)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"(none( found| identified| yet)?|n/a|nothing( new)?|)", re.IGNORECASE)
_FILE_AND_LINE = re.compile(
    r"`?(?:\.context/)?([\w./%-]{1,200}\.md)`?(?:(?:,? line |:)(\d{1,9})\b)?`?[ \t]*(?:[:\u2014\u2013-]|$)",
    re.IGNORECASE,
)


class Item(NamedTuple):
    """A bullet with its continuation lines, or one line of other text."""

    line: int
    lines: list[str]
    is_bullet: bool

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


class StaleClaim(NamedTuple):
    """An item under Stale Entries: its text, and the file and line that it names, if any."""

    text: str
    path: str = ""
    line: int = 0


Sections = dict[str, list[Item]]


def sections_of(text: str) -> Sections:
    """Returns the items under each known heading, except placeholders such as "none"."""
    lines = text.split("\n")
    # If the text has `##` headings, deeper ones do not start a section. Otherwise any heading does.
    section_level = 2 if any(line.startswith(("## ", "##\t")) for line in lines) else 6
    sections: Sections = {}
    items: list[Item] = []
    bullet: Item | None = None
    bullet_indent, fence = 0, ""
    for number, line in enumerate(lines, 1):
        content = line.strip()
        indent = len(line) - len(line.lstrip())
        previous_fence, fence = fence, fence_after(content, fence)
        is_code = bool(previous_fence or fence)
        marker = None if is_code else _BULLET.match(content)
        if not is_code and (heading := _HEADING.match(line)):
            bullet = None
            if len(heading[1]) <= section_level:
                name = _section_named(heading[2])
                items = sections.setdefault(name, []) if name else []
        elif bullet and (not content or indent > bullet_indent or (not marker and _FIELD.match(content))):
            bullet.lines.append(line[min(indent, bullet_indent + 2) :].rstrip())
        elif marker:
            bullet, bullet_indent = Item(number, [content[marker.end() :]], True), indent
            items.append(bullet)
        elif content:
            bullet = None
            items.append(Item(number, [content], False))
    return {name: [item for item in found if _has_content(item)] for name, found in sections.items()}


def _section_named(heading: str) -> str:
    """Returns the section that a heading starts, or "" if the heading is unknown."""
    return next((name for name, words in _SECTIONS.items() if any(word in heading.lower() for word in words)), "")


def _has_content(item: Item) -> bool:
    return not _PLACEHOLDER.fullmatch(item.text.strip("()_*.- "))


def joined(items: list[Item]) -> str:
    """Returns the text of all the items on one line."""
    return " ".join(word for item in items for word in item.text.split())


def fields_of(item: Item) -> dict[str, str]:
    """Parses an item's `type`, `text`, `problem`, `resolution` and `tags`, which may be on one line or several.

    A bullet that does not start with one of these labels is all `text`.
    """
    first, *rest = item.lines
    if not _FIELD.match(first):
        return {"text": item.text}
    fields: dict[str, list[str]] = {}
    current: list[str] = []
    for line in (*_NEXT_FIELD.split(first), *rest):
        content = line.strip().removeprefix("- ")
        label = _FIELD.match(content)
        if label and label[1].lower() not in fields:
            current = fields[label[1].lower()] = [content[label.end() :]]
        else:
            current.append(line)
    found = {key: _unquoted("\n".join(value).strip()) for key, value in fields.items()}
    if not any(found.get(key) for key in ("text", "problem", "resolution")):
        raise AmemError("it has no `text:`")
    return found


def _unquoted(value: str) -> str:
    return value[1:-1] if value.count('"') == 2 and value[0] == value[-1] == '"' else value


def stale_claim(item: Item) -> StaleClaim:
    """Parses an item of the form `memory/FILE.md[ line N]: TEXT`, or just `TEXT`."""
    text = " ".join(item.text.split())
    if place := _FILE_AND_LINE.match(text):
        return StaleClaim(text[place.end() :].strip(), place[1], int(place[2] or 0))
    return StaleClaim(text)


def comparable(text: str) -> str:
    """Normalises case, spaces and surrounding punctuation, so that a text matches a quotation of it."""
    return " ".join(text.casefold().split()).strip("\"'`\u201c\u201d.\u2026 ")
