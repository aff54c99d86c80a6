"""Converts one entry to Markdown, and parses it back."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from agent_mem.model import times
from agent_mem.model.encoding import NO_BREAK_SPACE
from agent_mem.model.entry import Entry, Note
from agent_mem.model.escapes import escape, needs_escape, unescape
from agent_mem.model.locations import Place, default_kind
from agent_mem.model.markdown.comment import read_comment, write_comment
from agent_mem.model.markdown.reflow import unwrapped

ENTRY_START = re.compile(
    # A formatter may escape the brackets, or break the line between the day and the time.
    r"^(?:[-*+]|###)[ \t\xa0]+\\?\[([1-8]\d\d\d-\d\d-\d\d(?:(?:[ T\xa0]|\r?\n +)\d\d?:\d\d(?::\d\d)?)?)\\?\](?!\()",
    re.MULTILINE | re.ASCII,
)
LESSON_LABELS = {"problem": "**Problem:**", "resolution": "**Resolution:**", "tags": "**Tags:**"}

ID_OPENER = "<!-- id:"
_NOTE_OPENER = "<!-- note"
_STALE_TAIL = " STALE] ^^^ flagged by reflection — may be outdated"


def heading_time(text: str) -> int | None:
    """Parses the time in an entry's brackets. Returns None if there is no such date or time."""
    text = " ".join(text.split())
    if len(text) > 12 and text[12] == ":":
        # Pad an hour of one digit, as in `9:45`.
        text = f"{text[:11]}0{text[11:]}"
    try:
        return times.from_iso(text)
    except ValueError:
        return None


def is_valid_time(text: str) -> bool:
    """Whether `heading_time` can parse the text. This is faster than calling it."""
    try:
        return bool(datetime.fromisoformat(text))
    except ValueError:
        return heading_time(text) is not None


def cut_comment(line: str, opener: str = ID_OPENER) -> tuple[str, str]:
    """Returns the line without its comment, and the inside of that comment."""
    start = line.replace(NO_BREAK_SPACE, " ").rfind(opener)
    end = line.find("-->", start) if start >= 0 else -1
    if end < 0:
        return line, ""
    space = line[start + len("<!--")]
    return line[:start].removesuffix(space) + line[end + 3 :].rstrip(), line[start + 4 : end]


def stale_day(line: str) -> str:
    """Returns the day in a stale marker, or an empty string if the line is not one."""
    return line[3:13] if line.startswith(" STALE]", 13) and line.startswith("- [") else ""


def write_entry(entry: Entry) -> str:
    """Returns the entry as Markdown, with LF line ends."""
    texts = (entry.text, entry.title, entry.problem, entry.resolution, *(note.text for note in entry.notes))
    escaped = any(map(needs_escape, texts)) or "\n" in entry.title
    encode: Callable[[str], str] = escape if escaped else str
    implied_kind = "lesson" if entry.is_lesson else default_kind(entry.home)
    comment = write_comment(
        entry._asdict()
        | {
            "kind": "" if entry.kind == implied_kind else entry.kind,
            "importance": "" if entry.importance == "normal" else entry.importance,
            "tags": () if entry.is_lesson else entry.tags,
            "offset": entry.created % times.MINUTE,
            "titled": entry.title and not entry.is_lesson,
            "escaped": escaped,
        }
    )
    title, text = encode(entry.title).replace("\n", "&#10;"), encode(entry.text)
    if entry.title or entry.is_lesson:
        title_line = title if entry.is_lesson else f"**{title}**"
        text = f"{title_line}\n{text}" if text else title_line
    lines = [_list_item("###" if entry.is_lesson else "-", entry.created, text, comment, "  ")]
    if entry.is_lesson:
        parts = (encode(entry.problem), encode(entry.resolution), ", ".join(entry.tags))
        labelled = zip(LESSON_LABELS.values(), parts, strict=True)
        lines += [f"{label} {_indented(part, '  ')}" for label, part in labelled if part]
    for note in entry.notes:
        comment = write_comment({"note": True, "author": note.author, "offset": note.time % times.MINUTE})
        lines.append(_list_item("  -", note.time, encode(note.text), comment, "    "))
    if entry.stale:
        lines.append(f"- [{entry.stale}{_STALE_TAIL}")
    return "\n".join(lines) + "\n"


def _list_item(marker: str, time: int, text: str, comment: str, indent: str) -> str:
    """Formats an entry or a note. The comment goes at the end of its first line."""
    first, newline, rest = _indented(text, indent).partition("\n")
    return f"{marker} [{times.minute(time)}] {first} {comment}{newline}{rest}"


def _indented(text: str, indent: str) -> str:
    """Indents every line but the first. Empty lines stay empty."""
    first, *rest = text.split("\n")
    return "\n".join((first, *(indent + line if line else "" for line in rest)))


def read_entry(raw: str, entry_id: str, place: Place) -> Entry:
    """Parses an entry. `raw` and `entry_id` must come from a block that `split_blocks` returned."""
    raw = raw.replace("\r\n", "\n").rstrip("\r\n")
    if ID_OPENER + entry_id in raw:
        raw = unwrapped(raw)
    start = ENTRY_START.match(raw)
    assert start, raw
    head, *lines = raw[start.end() :].split("\n")
    first, inside = cut_comment(head)
    values = read_comment(inside)
    has_id = values.get("id") == entry_id
    if not has_id:
        first, values = head, {}
    created = (heading_time(start[1]) or 0) + values.pop("offset", 0)
    decode: Callable[[str], str] = unescape if values.pop("escaped", False) else str
    is_heading = raw[0] == "#"
    titled = values.pop("titled", False)
    values.pop("note", None)

    parts: dict[str, list[str]] = {"text": []}
    if lines:
        if NO_BREAK_SPACE in raw:
            lines = list(map(_with_plain_indent, lines))
        _read_following_lines(lines, parts, values, has_id, is_heading, decode)
    if is_heading or titled:
        title = first.strip()
        values["title"] = decode(title if is_heading else title.removeprefix("**").removesuffix("**"))
    else:
        parts["text"].insert(0, first)
    for name, part in parts.items():
        text = "\n".join(part).strip()
        values[name] = decode(text) if name != "tags" else (*values.get(name, ()), *split_tags(text))

    if not has_id and place.state != "live":
        # An entry without a comment takes its state from the archive folder that it is in.
        values[place.state] = heading_time(place.day) or created or 1
    values["kind"] = values.get("kind") or ("lesson" if is_heading else default_kind(place.home))
    values["id"] = entry_id
    return Entry(created=created, home=place.home, **values)


def _with_plain_indent(line: str) -> str:
    """Replaces no-break spaces in the indentation with spaces. After two real spaces, they count as text and stay."""
    if NO_BREAK_SPACE not in line[:2]:
        return line
    return line.lstrip(" " + NO_BREAK_SPACE).rjust(len(line))


def split_tags(text: str) -> list[str]:
    return [tag for tag in (" ".join(part.split()) for part in text.split(",")) if tag]


def _read_following_lines(
    lines: list[str],
    parts: dict[str, list[str]],
    values: dict[str, Any],
    has_id: bool,
    is_heading: bool,
    decode: Callable[[str], str],
) -> None:
    """Parses the lines after an entry's first. Text and lesson parts go to `parts`, notes and staleness to `values`."""
    # The npm tool did not indent these lines. So in an entry without an id, indentation is part of the text unless
    # every line has it.
    indented = has_id or all(line.startswith(("  ", "\t")) or not line or stale_day(line) for line in lines)
    notes: list[tuple[int, str, list[str]]] = []
    current = parts["text"]
    for line in lines:
        name = next((key for key, label in LESSON_LABELS.items() if line.startswith(label)), "")
        if day := stale_day(line):
            values["stale"] = day
        elif is_heading and name and name not in parts:
            current = parts[name] = [line.removeprefix(LESSON_LABELS[name])]
        elif has_id and (note := _note_start(line)):
            notes.append(note)
        elif notes and (not line or line.startswith("    ")):
            notes[-1][2].append(line[4:])
        else:
            current.append(line.removeprefix("\t" if line[:1] == "\t" else "  ") if indented else line)
    found = {Note(time, author, decode("\n".join(text).strip())) for time, author, text in notes}
    values["notes"] = tuple(sorted(found))


def _note_start(line: str) -> tuple[int, str, list[str]] | None:
    """Parses a note's first line into its time, author and list of lines. Returns None for any other line."""
    text, inside = cut_comment(line.lstrip(), _NOTE_OPENER)
    start = ENTRY_START.match(text) if inside else None
    time = heading_time(start[1]) if start else None
    if not start or time is None:
        return None
    values = read_comment(inside)
    return time + values.get("offset", 0), values.get("author", ""), [text[start.end() :]]
