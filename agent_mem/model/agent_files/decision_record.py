"""Reads an architecture decision record (ADR), in the form of adr-tools or of MADR."""

import re
from typing import NamedTuple

from agent_mem.model.agent_files.foreign_markdown import Header, split_sections
from agent_mem.model.agent_files.log_records import DATE, STATUS, TAGS, labelled_parts, plain_label, role_of
from agent_mem.model.agent_files.written_dates import WRITTEN_DATE

_NUMBER = r"(?i)(?:adr[-_ ]?)?(\d{1,5})(?!\d|-\d\d-\d\d)"
_OTHER_SECTIONS = ("context", "status", "consequences", "considered options")
# The second pattern counts only if no heading matches the first.
_OUTCOMES = (r"(the |our |final )?decision( outcome| made| and \w+| rationale)?", r"outcome|chosen (option|solution)")
_OPTIONS = r"(considered |other |rejected |possible )?(options|alternatives)\b"
_STATUSES = r"(?i)\b(proposed|draft|on hold|rejected|deprecated|withdrawn|super[sc]eded)\b"
_IN_PART = r"(?i)\b(?:(?:partially|partly|in part) (?:super[sc]ede|replace|deprecate)|super[sc]ede[ds] in part).*"

# A section is its headings, from the top one down, and its text.
_Section = tuple[tuple[str, ...], str]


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


def number_of(name: str) -> int | None:
    found = re.match(_NUMBER, name)
    return int(found[1]) if found else None


def decision_record(name: str, header: Header) -> DecisionRecord | None:
    """Returns the record that the file holds, or None if it is not exactly one decision."""
    sections = [_section(headings, lines) for _, headings, lines in split_sections(header.body)]
    if not (outcomes := _outcomes(sections)):
        return None
    if len(outcomes[0]) == 1:
        sections = _under_a_title(sections)
        outcomes = _outcomes(sections)
    level = len(outcomes[0])
    names = [plain_label(headings[-1]) for headings, _ in sections if len(headings) == level]
    titles = [headings[-1] for headings, _ in sections if 0 < len(headings) < level]
    is_known_shape = number_of(name) is not None or any(heading.startswith(_OTHER_SECTIONS) for heading in names)
    if sum(len(headings) == level for headings in outcomes) != 1 or len(titles) > 1 or not is_known_shape:
        return None
    texts = _texts_by_heading(sections, level)
    opening = labelled_parts(_as_labelled_lines(texts.pop("")))
    values = {part.role: part.text for part in opening} | {role_of(heading): text for heading, text in texts.items()}
    status = f"{header.word('status')}\n{values.get(STATUS, '')}"
    links = [status, texts.get("Links", ""), *(f"{part.label} {part.text}" for part in opening if part.role != STATUS)]
    links += [f"{key} {header.word(key)}" for key in header.values if key.startswith("super")]
    # A decision that is replaced in part is still in force, so its entry only mentions that.
    kept = [texts.pop(outcomes[0][-1]), *re.findall(_IN_PART, status)]
    kept += [f"{heading}:\n{text}" for heading, text in texts.items() if text and not _is_left_out(heading)]
    kept += [
        f"{part.label}: {part.text}" if part.label else part.text
        for part in opening
        if part.role not in (DATE, STATUS, TAGS)
    ]
    word, whole_links = re.search(_STATUSES, re.sub(_IN_PART, "", status)), re.sub(_IN_PART, "", "\n".join(links))
    title = (titles or [header.word("title") or name])[0]
    return DecisionRecord(
        title=re.sub(rf"^{_NUMBER[4:]}[.:]?\s+(?:[-–—]\s+)?", "", title, flags=re.I),
        text="\n\n".join(kept).strip(),
        number=number_of(name),
        date=header.word("date") or values.get(DATE) or _date_in(name, "" if word else status),
        tags=header.items("tags") or [tag.strip() for tag in values.get(TAGS, "").split(",") if tag.strip()],
        status=word[1].lower().replace("superceded", "superseded") if word else "",
        superseded_by=_linked(whole_links, r"(?:super[sc]eded|replaced)[-_ ]by"),
        supersedes=_linked(whole_links, r"super[sc]edes"),
    )


def _section(headings: tuple[str, ...], lines: list[str]) -> _Section:
    """A heading such as `Status: Rejected` becomes a plain one, with its value as the first line."""
    label, _, value = headings[-1].partition(":") if len(headings) > 1 else ("", "", "")
    if value and (role_of(label) in (STATUS, DATE) or plain_label(label) == "decision"):
        headings, lines = (*headings[:-1], label), [value.strip("*_ "), *lines]
    return headings, "\n".join(lines).strip()


def _outcomes(sections: list[_Section]) -> list[tuple[str, ...]]:
    for pattern in _OUTCOMES:
        found = [titles for titles, _ in sections if titles and re.fullmatch(pattern, plain_label(titles[-1]))]
        if found:
            return found
    return []


def _under_a_title(sections: list[_Section]) -> list[_Section]:
    """Where every heading is a top one, the first is the title, unless it names a section."""
    before, (first, opening), *rest = sections
    if _outcomes([(first, "")]) or plain_label(first[-1]).startswith(_OTHER_SECTIONS):
        return sections
    return [before, (first[-1:], opening), *(((first[-1], *headings), text) for headings, text in rest)]


def _texts_by_heading(sections: list[_Section], level: int) -> dict[str, str]:
    """Joins each section at this level with those below it. What comes before them all has the heading ""."""
    texts: dict[str, str] = {}
    for headings, text in sections:
        top = headings[level - 1] if len(headings) >= level else ""
        if len(headings) > level and re.match(_OPTIONS, plain_label(top)):
            # The arguments for the options that lost would be found, and read, as if they were the decision.
            text = f"- {headings[-1]}" if len(headings) == level + 1 else ""
        elif len(headings) > level and text:
            text = f"{headings[-1]}:\n{text}"
        texts[top] = f"{texts.get(top, '')}\n\n{text}".strip()
    return texts


def _as_labelled_lines(text: str) -> list[str]:
    """Returns the lines without quote marks, and with a table of fields as lines such as `**Status**: Rejected`."""
    lines = [line.removeprefix(">").strip() if line.startswith(">") else line for line in text.split("\n")]
    rows = [
        [cell.strip("*_:` \t") for cell in line.strip().strip("|").split("|")]
        for line in lines
        if line.startswith("|") and line.strip("|-: \t")
    ]
    is_wide = len(rows) == 2 and not role_of(rows[1][0]) and any(map(role_of, rows[0][1:]))
    pairs = list(zip(*rows, strict=False)) if is_wide else [(row[0], " ".join(row[1:])) for row in rows]
    if not any(role_of(label) for label, _ in pairs):
        return lines
    if not is_wide and not role_of(pairs[0][0]):
        # This row only names the columns.
        del pairs[0]
    return [line for line in lines if not line.startswith("|")] + [f"**{label}**: {value}" for label, value in pairs]


def _date_in(name: str, status: str) -> str:
    """Returns the date of a name such as `20240310-cache`, or of a status such as `Accepted (2024-03-10)`."""
    if in_name := re.match(r"((?:19|20)\d\d)(\d\d)(\d\d)(?!\d)", name):
        return "-".join(in_name.groups())
    in_status = re.search(WRITTEN_DATE, status.strip().partition("\n")[0])
    return in_status[0] if in_status else ""


def _is_left_out(heading: str) -> bool:
    return role_of(heading) in (STATUS, DATE) or plain_label(heading).startswith("pros and cons")


def _linked(text: str, phrase: str) -> list[int | str]:
    """Returns the records that the lines with this phrase name: by a link's file, or else by a number."""
    found: list[int | str] = []
    for rest in re.findall(rf"(?i)\b{phrase}\b(.*)", text):
        files = [name.casefold() for name in re.findall(r"(?i)([^/\s()\[\]]+)\.md\b", rest)]
        found += [*files, *map(int, re.findall(r"(?<!\d)\d{1,5}(?!\d|-\d\d-\d\d)", rest)[:1])]
    return found
