"""Reads an architecture decision record (ADR), in the form of adr-tools or of MADR."""

import re
from typing import NamedTuple

from agent_mem.model.agent_files.foreign_markdown import Header, split_sections
from agent_mem.model.agent_files.log_records import DATE, DECISION, STATUS, TAGS, labelled_parts, role_of

_NUMBER = r"(?i)(?:adr[-_ ]?)?(\d{1,5})(?!\d|-\d\d-\d\d)"
_OTHER_SECTIONS = ("context", "status", "consequences", "considered options")
_STATUSES = r"(?i)\b(proposed|draft|on hold|rejected|deprecated|withdrawn|super[sc]eded)\b"


class DecisionRecord(NamedTuple):
    title: str
    # The outcome comes first.
    text: str
    # This is the number at the start of the file's name, if it has one.
    number: int | None
    date: str
    tags: list[str]
    # This is one word such as "proposed", or "" for a decision that is in force.
    status: str
    # These are the numbers of other records, or the names of their files.
    superseded_by: list[int | str]
    supersedes: list[int | str]


def decision_record(name: str, header: Header) -> DecisionRecord | None:
    """Returns the record that the file holds, or None if it is not exactly one decision."""
    sections = [(headings, "\n".join(lines).strip()) for _, headings, lines in split_sections(header.body)]
    outcomes = [headings for headings, _ in sections if headings and role_of(headings[-1]) == DECISION]
    number, level = re.match(_NUMBER, name), len(outcomes[0]) if outcomes else 0
    names = [_plain(headings[-1]) for headings, _ in sections if headings and len(headings) == level]
    outcomes = [headings for headings in outcomes if len(headings) == level]
    titles = [headings[-1] for headings, _ in sections if 0 < len(headings) < level]
    is_known_shape = number or any(heading.startswith(_OTHER_SECTIONS) for heading in names)
    if len(outcomes) != 1 or len(titles) > 1 or not is_known_shape:
        return None
    texts: dict[str, str] = {}
    for headings, text in sections:
        top = headings[level - 1] if len(headings) >= level else ""
        labelled = f"{headings[-1]}:\n{text}" if text and len(headings) > level else text
        texts[top] = f"{texts.get(top, '')}\n\n{labelled}".strip()
    opening = labelled_parts(texts.pop("").split("\n"))
    values = {part.role: part.text for part in opening} | {role_of(heading): text for heading, text in texts.items()}
    status = f"{header.word('status')}\n{values.get(STATUS, '')}\n{texts.get('Links', '')}".strip()
    links = "\n".join((status, *(f"{part.label} {part.text}" for part in opening if part.role != STATUS)))
    links += "".join(f"\n{key} {header.word(key)}" for key in header.values if key.startswith("super"))
    outcome = texts.pop(outcomes[0][-1])
    # The arguments for the options that lost would be found, and read, as if they were the decision.
    kept = [f"{heading}:\n{text}" for heading, text in texts.items() if text and not _is_left_out(heading)]
    kept += [
        f"{part.label}: {part.text}" if part.label else part.text
        for part in opening
        if part.role not in (DATE, STATUS, TAGS)
    ]
    word = re.search(_STATUSES, f"{header.word('status')}\n{values.get(STATUS, '')}")
    return DecisionRecord(
        title=re.sub(
            rf"^{_NUMBER[4:]}[.:]?\s+(?:[-–—]\s+)?", "", (titles or [header.word("title") or name])[0], flags=re.I
        ),
        text="\n\n".join((outcome, *kept)).strip(),
        number=int(number[1]) if number else None,
        date=header.word("date") or values.get(DATE, ""),
        tags=header.items("tags") or [tag.strip() for tag in values.get(TAGS, "").split(",") if tag.strip()],
        status=word[1].lower().replace("superceded", "superseded") if word else "",
        superseded_by=_linked(links, r"(?:super[sc]eded|replaced)[-_ ]by"),
        supersedes=_linked(links, r"super[sc]edes"),
    )


def _plain(heading: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", heading.casefold()))


def _is_left_out(heading: str) -> bool:
    return role_of(heading) in (STATUS, DATE) or _plain(heading).startswith("pros and cons")


def _linked(text: str, phrase: str) -> list[int | str]:
    """Returns the records that the lines with this phrase name: by a link's file, or else by a number."""
    found: list[int | str] = []
    for rest in re.findall(rf"(?i)\b{phrase}\b(.*)", text):
        files = [name.casefold() for name in re.findall(r"(?i)([^/\s()\[\]]+)\.md\b", rest)]
        found += [*files, *map(int, re.findall(r"(?<!\d)\d{1,5}(?!\d|-\d\d-\d\d)", rest)[:1])]
    return found
