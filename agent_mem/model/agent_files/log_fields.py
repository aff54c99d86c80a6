"""Turns a record of a log into the fields of an entry."""

import re
from collections.abc import Iterable
from typing import Any

from agent_mem.model.agent_files.log_records import (
    AUTHOR,
    CAUSE,
    DATE,
    DECISION,
    DETAIL,
    FILES,
    FIX,
    LEARNING,
    PRIORITY,
    PROBLEM,
    STATUS,
    SUMMARY,
    TAGS,
    LogRecord,
    Part,
)
from agent_mem.model.agent_files.written_dates import ISO_DATE, WrittenDates, first_date
from agent_mem.model.entry import IMPORTANCES

_IMPORTANCES = {name: name for name in IMPORTANCES} | {"medium": "normal", "urgent": "critical"}
_IMPORTANCES |= {f"p{rank}": name for rank, name in enumerate(IMPORTANCES)}
_CLOSED = r"(?i)\W*(archived|deprecated|obsolete|rejected|super[sc]eded|won.?t.?fix)"


def fields_of(record: LogRecord, dates: WrittenDates) -> dict[str, Any]:
    """Returns the record's fields. A part that fits no field stays in the text, with its label."""
    headings = [dates.in_iso(heading) for heading in record.headings]
    fields: dict[str, Any] = {"title": re.sub(rf"[\[(]?{ISO_DATE}[\])]?", "", headings[-1]).strip(" :|-–—")[:300]}
    if date := next(filter(None, map(first_date, reversed(headings))), ""):
        fields["created"] = date
    rest = []
    for part in record.parts:
        if values := _field_in(part, dates):
            fields |= values
        else:
            rest.append(part)
    if any(part.role == STATUS and re.match(_CLOSED, part.text) for part in rest):
        fields["state"] = "archived"
    rest.sort(key=lambda part: part.role == STATUS or (part.role == DETAIL and part.label.lower() != "details"))
    return fields | _wording(rest, fields["title"])


def _field_in(part: Part, dates: WrittenDates) -> dict[str, Any]:
    items = [item for item in (word.strip(" `#*-[]\"'") for word in re.split(r"[,;\n]|\s(?=#)", part.text)) if item]
    if part.role == DATE and (date := first_date(dates.in_iso(part.text))):
        return {"created": date}
    if part.role == PRIORITY and (level := _IMPORTANCES.get(re.sub(r"\W", "", part.text.lower()))):
        return {"importance": level}
    if part.role == TAGS and all(len(item) <= 50 for item in items):
        return {"tags": items}
    if part.role == FILES and all(re.fullmatch(r"\S*[\w/][./]\w\S*|\S+/", item) for item in items):
        return {"refs": [re.sub(r":\d[\d-]*$", "", item) for item in items if item.lower() != "n/a"]}
    return {"author": part.text} if part.role == AUTHOR and "\n" not in part.text else {}


def _wording(parts: list[Part], title: str) -> dict[str, Any]:
    roles = {part.role for part in parts}
    if DECISION not in roles and roles & {PROBLEM, CAUSE} and roles & {FIX, LEARNING}:
        opening = [part for part in parts[:1] if not part.label] + [part for part in parts if part.role == SUMMARY]
        problem = [part for part in parts if part.role in (PROBLEM, CAUSE)]
        others = [part for part in parts if part not in opening and part not in problem]
        fields = {"problem": _joined(problem), "resolution": _joined(_led_by(others, FIX, LEARNING)), "kind": "lesson"}
        return fields | {
            "title": title or problem[0].text.partition("\n")[0][:300],
            "merge": {"lesson_text": _joined(opening)},
        }
    kind = "decision" if DECISION in roles else "learning"
    return {"text": _joined(_led_by(parts, DECISION, SUMMARY, LEARNING, "")), "kind": kind}


def _led_by(parts: list[Part], *roles: str) -> list[Part]:
    """Returns the parts with the one that has the first of these roles in front. A hook may send only the start."""
    lead = next((part for role in roles for part in parts if part.role == role), None)
    return sorted(parts, key=lambda part: part is not lead)


def _joined(parts: Iterable[Part]) -> str:
    """Returns the parts as text. The first needs no label if amem knows it, since its place says what it is."""
    lines = []
    for number, (label, role, text) in enumerate(parts):
        is_plain = not label or (not number and role in (PROBLEM, FIX, DECISION, SUMMARY, LEARNING))
        gap = "\n" if text.startswith(("```", "~~~", "- ", "* ", "1. ")) else " "
        lines.append(text if is_plain else f"{label.capitalize()}:{gap}{text}")
    return "\n".join(lines)
