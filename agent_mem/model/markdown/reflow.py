"""Parses entries whose lines a Markdown formatter has wrapped, joined or re-indented."""

import re
from collections.abc import Callable

from agent_mem.model.entry import WORDING, Entry

# These patterns are compiled only when an entry shows signs of a formatter.
_TIME = r"\\?\[(\d{4}-\d\d-\d\d(?:\s+[\d:]+|T[\d:]+)?)\\?\]"
_ITEM = rf"[ \t]*([-*+]|###)[ \t]+{_TIME}"
# This matches a line break inside a paragraph, or the gap before a comment that a formatter moved down.
_NEXT_LINE = r"(?:\r?\n(?!\*\*Tags:|[ \t]*(?:[-*+][ \t]|#|\r?\n))|\s+(?=<!--))"
_UP_TO_COMMENT = rf"(?:(?!(?<!\\)<!--)[^\r\n]|{_NEXT_LINE})*+"
_STALE = r"(?m)^[-*+] \\?\[(\d{4}-\d\d-\d\d)\s+STALE\\?\][^\n]*(?:\n +\S[^\n]*)*"
_LABEL = r"\*\*(?:Problem|Resolution|Tags):\*\*"


def first_comment(text: str, start: int, limit: int) -> str:
    """Returns the inside of the comment in the paragraph at `start`, whichever line it is on."""
    if text.find("<!-- ", start, limit) < 0:
        return ""
    found = re.compile(rf"{_UP_TO_COMMENT}<!-- ([^<>]*)-->").match(text, start, limit)
    return found[1] if found else ""


def is_wrapped_entry(raw: str) -> bool:
    """Whether an entry's id is missing from its first line. The entry must be one whose id is written in the file."""
    return "id:" not in raw.partition("\n")[0]


def is_reformatted_lesson(text: str, second_line: int) -> bool:
    """Whether a blank line follows a lesson's heading. amem writes none there, and every formatter adds one."""
    return text.startswith(("\n", "\r\n"), second_line)


def reformatted_lesson_end(text: str, start: int, limit: int) -> int:
    """Returns the offset at which a lesson's text ends, after a formatter removed the indentation that showed it."""
    body = text[start:limit]
    last_label = [None, *re.finditer(_LABEL, body)][-1]
    if not last_label:
        return start
    ends = r"\n[ \t]*\r?\n" if last_label[0] == "**Tags:**" else r"\n#{1,6} "
    fences = [fence.span() for fence in re.finditer(r"(?ms)^(```+|~~~+).*?^\1", body)]
    for end in re.compile(rf"{ends}|\n<!-- -->|\n<{{7}}|\n={{7}}|\n>{{7}}|\n\|{{7}}").finditer(body, last_label.end()):
        if not any(first <= end.start() < last for first, last in fences):
            body = body[: end.start()]
            break
    return min(limit, text.find("\n", start + len(body.rstrip())) + 1 or limit)


def unwrapped(raw: str) -> str:
    """Restores the layout that amem writes. An entry that is already in that layout is returned unchanged.

    The entry must have a written id and LF line ends.
    """
    first_line, newline, _ = raw.partition("\n")
    is_lesson = raw[0] == "#"
    if "-->" not in first_line or "\\" in first_line[:6] or "titled" in first_line or "\\<!--" in first_line:
        raw = _with_first_line_joined(raw, "")
    if not newline:
        return raw
    if "STALE" in raw:
        is_marker_wrapped = re.search(r"(?m)^[-*+] \\?\[\S{10}\s+STALE.*\n +\S", raw)
        if is_marker_wrapped:
            raw = re.sub(_STALE, r"- [\1 STALE]", raw)
        raw = re.sub(r"(?m)^[-*+] \\\[(\S{10}) STALE\\\]", r"- [\1 STALE]", raw)
    parts = _split_off_notes(raw) if "<!-- note" in raw else [raw]
    if is_lesson and is_reformatted_lesson(raw, len(first_line) + 1):
        parts[0] = _with_labels_on_own_lines(parts[0])
    return parts[0] + "".join(map(_unwrapped_note, parts[1:]))


def _with_first_line_joined(item: str, indent: str) -> str:
    """Joins everything up to the comment into one line, and moves what follows it to the next, as amem writes it."""
    found = re.match(rf"{_ITEM}({_UP_TO_COMMENT})(<!-- [^<>]*-->)[ \t]*", item)
    if not found:
        return item
    marker, time, text, comment = found.groups()
    rest = item[found.end() :]
    is_as_written = "\n" not in found[0] and item.startswith(f"{indent}{marker} [")
    if is_as_written and (rest[:1] in "\n" or not (indent or " titled" in comment)):
        return item
    line = f"{indent}{marker} [{' '.join(time.split())}] {' '.join(text.split())} {' '.join(comment.split())}"
    return line + (rest if rest[:1] in "\n" else f"\n{indent}  {rest}")


def _split_off_notes(raw: str) -> list[str]:
    """Splits an entry into its own text, followed by each of its notes."""
    items = (item for item in re.finditer(f"(?m)^{_ITEM}", raw) if item.start())
    starts = [item.start() for item in items if first_comment(raw, item.end(), len(raw)).startswith("note")]
    return [raw[start:end] for start, end in zip([0, *starts], [*starts, len(raw)], strict=True)]


def _unwrapped_note(note: str) -> str:
    if note[0] in "-*+":
        # A formatter unindents the notes under a lesson, so indent them again.
        note = "  " + re.sub(r"\n(?=  )", "\n  ", note)
    return _with_first_line_joined(note, "  ")


def _with_labels_on_own_lines(lesson: str) -> str:
    """Puts each label of a lesson, such as `**Problem:**`, at the start of a line, and indents the other lines."""
    heading, _, body = lesson.partition("\n")
    body, stale, rest = body.partition("\n- [") if " STALE]" in body else (body, "", "")
    is_joined = re.search(rf"\S[ \t]+{_LABEL}", body)
    if not is_joined and not re.search(rf"(?m)^(?!{_LABEL})\S|^[ \t]+{_LABEL}", body):
        return lesson
    if is_joined:
        # A formatter that joined the labels also rewrapped the paragraph, so its line breaks are not the author's.
        body = re.sub(r"(?m)^(?!```|~~~|\|)\S.*(?:\n(?![-*+] |\d+\. |```|~~~)\S.*)+", _on_one_line, body, count=1)
    body = re.sub(r"(?m)^(?=.)", "  ", body)
    for name in ("Problem", "Resolution", "Tags"):
        body = re.sub(rf"\s*(\*\*{name}:\*\*)\s*", r"\n\1 ", body, count=1)
    return f"{heading}\n{body.lstrip(chr(10))}{stale}{rest}"


def _on_one_line(paragraph: re.Match[str]) -> str:
    return " ".join(paragraph[0].split())


def without_layout(text: str) -> str:
    """Returns the text without what a formatter changes while it keeps the words: spacing, escapes and list markers."""
    text = re.sub(r"(?m)^[ \t]*(?:[*+]|\d+\.)(?= )", "-", text)
    text = re.sub(r"&#(\d{1,3});", lambda reference: chr(int(reference[1])), text)
    return " ".join(text.replace("\\", "").split())


def with_old_layout(old: Entry, new: Entry, normalise: Callable[[str], object] = without_layout) -> Entry:
    """Returns `new`, with the old text of each field and note that differs only in layout."""
    same = {
        name: getattr(old, name) for name in WORDING if normalise(getattr(old, name)) == normalise(getattr(new, name))
    }
    old_notes = {(note.time, repr(normalise(note.text))): note for note in old.notes}
    notes = {old_notes.get((note.time, repr(normalise(note.text))), note) for note in new.notes}
    return new._replace(notes=tuple(sorted(notes)), **same)
