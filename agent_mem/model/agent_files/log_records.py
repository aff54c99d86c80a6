"""Finds the records in a log of lessons or decisions: a heading, with labelled lines or subheadings under it."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from agent_mem.model.agent_files.foreign_markdown import split_sections
from agent_mem.model.agent_files.written_dates import WRITTEN_DATE
from agent_mem.model.markdown.conflict_markers import fence_after

PROBLEM, CAUSE, FIX, LEARNING, DECISION, REASON, SUMMARY = "problem cause fix learning decision reason summary".split()  # noqa: SIM905
DATE, PRIORITY, TAGS, FILES, STATUS, AUTHOR, DETAIL = "date priority tags files status author detail".split()  # noqa: SIM905
_LABELS = {
    PROBLEM: "problem, what happened, what went wrong, issue, symptom, symptoms, error, mistake, failure, "
    "failure mode, bug, vulnerability, gotcha",
    CAUSE: "cause, root cause",
    FIX: "fix, solution, resolution, suggested fix, correction, correct approach, prevention, prevention rule, rule, "
    "workaround, action, suggested action, how to avoid, next time, do instead",
    LEARNING: "learning, learnings, lesson, lesson learned, takeaway, insight, pattern",
    DECISION: "decision, decision outcome",
    REASON: "context, rationale, why, reason, reasoning, consequences, implementation, implications, alternatives",
    SUMMARY: "summary, requested capability",
    DATE: "date, logged, created, when, timestamp",
    PRIORITY: "priority, importance, severity",
    TAGS: "tags, tag, keywords",
    FILES: "files, file, related files, affected files, paths",
    STATUS: "status",
    AUTHOR: "author",
    DETAIL: "details, metadata, area, source, see also, reproducible, notes, impact",
}
_ROLES = {label: role for role, labels in _LABELS.items() for label in labels.split(", ")}
# The value of such a label ends with its line, or with the list under it.
_ONE_LINE_ROLES = (DATE, PRIORITY, TAGS, FILES, STATUS, AUTHOR)
_BOLD_LABEL = re.compile(
    r"(?:[-*+]\s+)?(\*\*|__)([^*_:\n]{1,40}?)\s*(?:[:：]\s*\1|\1\s*[:：]|\1(?=\s*$|\s+[-–—]\s))(?:\s+[-–—]\s)?\s*"
)
_PLAIN_LABEL = re.compile(r"(?:[-*+]\s+)?()([^\W\d][\w ]{1,30})[:：](?:\s+|$)")
_RECORD_ID = re.compile(r"\[?[^\W\d_]{2,8}-\d[\w-]*\]|[A-Z]{2,8}-\d+\b")


class Part(NamedTuple):
    # Both are empty for text that has no label. A label that amem does not know has no role.
    label: str
    role: str
    text: str


class LogRecord(NamedTuple):
    # These are the lines of its heading and of its end.
    first: int
    last: int
    headings: tuple[str, ...]
    parts: list[Part]


class _Section(NamedTuple):
    first: int
    headings: tuple[str, ...]
    lines: list[str]


def plain_label(label: str) -> str:
    """Returns the words of a label or heading in lower case, without its emphasis, number or emoji."""
    return " ".join(re.findall(r"[^\W\d_]+", label.casefold()))


def role_of(label: str) -> str:
    return _ROLES.get(plain_label(label).removeprefix("the "), "")


def labelled_parts(lines: list[str], label: str = "") -> list[Part]:
    """Splits lines at their labels. What comes before the first one gets `label`."""
    parts, fence = [(label, list[str]())], ""
    for whole in lines:
        # One line may hold several labels, between bars.
        for line in [whole] if fence else re.split(r"\s+[|·]\s+(?=\*\*)", whole):
            found = None if fence or line.startswith(("  ", "\t")) else _label_in(line.strip())
            name, current = parts[-1]
            if found:
                parts.append((found[2].strip(), [found.string[found.end() :]]))
            elif role_of(name) in _ONE_LINE_ROLES and current and current[0] and line.strip():
                parts.append(("", [line]))
            else:
                current.append(line)
        fence = fence_after(whole, fence)
    texts = ((name, "\n".join((*body[:1], dedent("\n".join(body[1:])))).strip()) for name, body in parts)
    return [Part(name, role_of(name), text) for name, text in texts if text]


def _label_in(line: str) -> re.Match[str] | None:
    if bold := _BOLD_LABEL.match(line):
        return bold if role_of(bold[2]) or ":" in bold[0] else None
    plain = _PLAIN_LABEL.match(line)
    # A pasted error often starts with `Error:`.
    return plain if plain and role_of(plain[2]) and plain[2].lower() != "error" else None


def log_records(text: str) -> list[LogRecord]:
    """Returns the records in the order of their lines. Text that is in none of them is ordinary prose."""
    sections = [_Section(*section) for section in split_sections(text)]
    candidates = [record for at in range(1, len(sections)) for record in _records_at(sections, at)]
    levels = {len(record.headings) for record in candidates if _is_complete(record)}
    records: list[LogRecord] = []
    for record in candidates:
        # Beside complete records, one with a single label or just a date is a record too.
        is_like_others = len(record.headings) in levels and (_is_marked(record) or _has_content_label(record))
        if (_is_complete(record) or is_like_others) and (not records or record.first > records[-1].last):
            records.append(record)
    return records


def _records_at(sections: list[_Section], at: int) -> Iterator[LogRecord]:
    """Yields what the section would be as a record. It is none if its subheadings are not mostly labels."""
    first, headings, lines = sections[at]
    end = next(
        (to for to in range(at + 1, len(sections)) if len(sections[to].headings) <= len(headings)), len(sections)
    )
    below = sections[at + 1 : end]
    children = [section for section in below if len(section.headings) == len(below[0].headings)]
    if 2 * sum(bool(role_of(child.headings[-1])) for child in children) < len(children):
        return
    parts = labelled_parts(lines)
    for section in below:
        parts += labelled_parts(section.lines, section.headings[-1].strip("*_: "))
    last = sections[end - 1].first + len(sections[end - 1].lines) - 1
    for number, group in enumerate(_split_at_repeats(parts) if not below else [parts]):
        # The records of one section share its lines, so each but the last is given one line of them.
        yield LogRecord(first - 1 + number, last if group[-1:] == parts[-1:] else first - 1 + number, headings, group)


def _split_at_repeats(parts: list[Part]) -> list[list[Part]]:
    """Splits a section that has one problem and its fix after another."""
    groups: list[list[Part]] = [[]]
    opener = next((part.label.casefold() for part in parts if part.role not in ("", *_ONE_LINE_ROLES)), None)
    for part in parts:
        labels = {other.label.casefold() for other in groups[-1] if other.role not in ("", *_ONE_LINE_ROLES)}
        if part.label.casefold() == opener and len(labels) > 1:
            groups.append([])
        groups[-1].append(part)
    return groups


def _is_complete(record: LogRecord) -> bool:
    """Whether the labels make a record. One label alone does not, since a list of commands may have `**Fix**:`."""
    roles = {part.role for part in record.parts}
    return (
        bool(roles & {PROBLEM, CAUSE} and roles & {FIX, LEARNING})
        or bool(LEARNING in roles and roles & {FIX, REASON, DATE, TAGS})
        or bool(DECISION in roles and roles & {REASON, DATE, STATUS, PROBLEM})
        or bool(DATE in roles and roles & {PRIORITY, TAGS})
        or (_is_marked(record) and bool(roles - {""}))
    )


def _is_marked(record: LogRecord) -> bool:
    """Whether the heading has an id or a date, and there is text under it."""
    heading = record.headings[-1]
    has_title = bool(re.search(r"[^\W\d]{2}", re.sub(WRITTEN_DATE, "", heading)))
    return bool(record.parts and has_title and (_RECORD_ID.match(heading) or re.search(WRITTEN_DATE, heading)))


def _has_content_label(record: LogRecord) -> bool:
    return any(part.role in (PROBLEM, FIX, LEARNING, DECISION) for part in record.parts)
