"""Builds the text of amem's block in a rule file.

The text includes no time or count, so it changes only when the memory in it does.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.model import times
from agent_mem.model.entry import FOLLOW, Entry, is_stated_preference
from agent_mem.model.path_scopes import scope_phrase
from agent_mem.model.text.frame_tags import without_frames
from agent_mem.model.text.here_document import with_text

_HEADING = "## Project memory (amem)"
_USAGE = f"""{_HEADING}

This project keeps long-term memory in `.context/` (skill: `agent-mem`).

- No CONTEXT SNAPSHOT in sight: `amem snapshot`, and at the end `amem commit -`
- Before a task: `amem search -`, then `amem show ID`
- Save lasting facts unasked, with the reason: `amem remember -`, with `--decision`, `--pattern` or `--mistake`
- The user states a rule: add `--kind preference`. It corrects a note: `--supersedes ID`
- A hard problem solved: `amem lesson -`, as problem -> fix
- Work left unfinished: `amem handoff NAME -`

`-` reads stdin. Use no shell quotes. Cite the lines that it is about:

```sh
{with_text("amem remember --decision --ref src/db.py:40-52 -", "Chose X because Y")}
```

Save no secrets, nor what the code says."""
_ENTRIES_HEADING = "### Recorded notes, the most important first"
_MAX_ENTRY_LENGTH = 600
_MAX_NAMES_SHOWN = 8
_ZERO_WIDTH_SPACE = "\u200b"


class Content(NamedTuple):
    # The path and text of each pinned file.
    pinned: Sequence[tuple[str, str]] = ()
    critical: Sequence[Entry] = ()
    high: Sequence[Entry] = ()


class Fitted(NamedTuple):
    """The text of a block, and a description of each thing that did not fit in it."""

    text: str
    left_out: list[str]


def _neutralise(text: str) -> str:
    """Returns text that reads the same, but in which no agent will see an `@path` import, a tag or a marker."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f\x85\u2028\u2029]", " ", text)
    text = re.sub(r"(?<![A-Za-z0-9])@", "@" + _ZERO_WIDTH_SPACE, without_frames(text))
    return re.sub(r"<!(?=--)|amem:(?=begin|end)", r"\g<0>" + _ZERO_WIDTH_SPACE, text)


def _pinned_section(path: str, text: str) -> str:
    return _neutralise(f"### Pinned: .context/{path}\n\n{text}{_closing_fence(text)}")


def has_pinned(body: str, path: str, text: str) -> bool:
    """Whether the block holds exactly this text for the pinned file, and not an older text that starts the same."""
    _, found, rest = body.partition(_pinned_section(path, text))
    return bool(found) and (
        not rest or rest.startswith(("\n\n### Pinned: ", f"\n\n{_ENTRIES_HEADING}", "\n\nLeft out for "))
    )


def scoped(entries: Sequence[Entry], budget: int) -> str:
    """Builds the block of a rule file that holds the entries of one scope."""
    lines = _lines_that_fit(list(map(entry_line, entries)), budget)
    left_out = ["older entries (`amem recall --path PATH`)"] if len(lines) < len(entries) else []
    return "\n\n".join(filter(None, (_HEADING, _ENTRIES_HEADING, "\n".join(lines), _left_out_notice(left_out))))


def is_full(body: str) -> bool:
    """Whether the block has the full content, and not just a `pointer`."""
    return "\nThis project keeps long-term memory in " in body


def pointer(path: str) -> str:
    """Returns a short block for an agent that gets the full content from the file at `path`."""
    return (
        f"{_HEADING}\n\nThe project's memory, and how to use it, is in {path}. Read that file if it is not loaded.\n"
        "`amem snapshot` shows the memory, `amem search -` searches it, and this adds to it:\n\n"
        f"```sh\n{with_text('amem remember -', 'A fact, with its reason')}\n```"
    )


def fitted(content: Content, budget: int) -> Fitted:
    """Builds a block of at most `budget` bytes.

    Critical entries get up to half of the room. Pinned files come next, each whole or not at all. The remaining entries
    fill what is left.
    """
    pins = {path: _pinned_section(path, text) for path, text in content.pinned}
    critical, high = ([entry_line(entry) for entry in group] for group in (content.critical, content.high))
    room = budget - _size(
        _USAGE, _ENTRIES_HEADING, _left_out_notice(_describe_left_out(list(pins), critical=True, high=True))
    )
    room_for_pins = room - _size(*_lines_that_fit(critical, room // 2))
    shown: dict[str, str] = {}
    for path, section in pins.items():
        if _size(*shown.values(), section) <= room_for_pins:
            shown[path] = section
    lines = _lines_that_fit(critical + high, room - _size(*shown.values()))
    left_out = _describe_left_out(
        [path for path in pins if path not in shown],
        critical=len(lines) < len(critical),
        high=bool(high) and len(lines) < len(critical + high),
    )
    entries = [_ENTRIES_HEADING, "\n".join(lines)] if lines else []
    parts = (_USAGE, *shown.values(), *entries, _left_out_notice(left_out))
    return Fitted("\n\n".join(filter(None, parts)), left_out)


def _size(*parts: str) -> int:
    """Returns the bytes that the parts need, with the blank lines between them, even if line ends become CRLF."""
    return sum(len(part.encode()) + part.count("\n") + 4 for part in parts)


def _lines_that_fit(lines: list[str], room: int) -> list[str]:
    for taken, line in enumerate(lines):
        if (room := room - _size(line)) < 0:
            return lines[:taken]
    return lines


def entry_line(entry: Entry) -> str:
    words = " ".join(entry.wording.split())
    if len(words) > _MAX_ENTRY_LENGTH:
        words = f"{words[:_MAX_ENTRY_LENGTH]}… (`amem show {entry.id}` has the rest)"
    details = [entry.id, entry.importance, *scope_phrase(entry.scope)]
    if entry.valid_until:
        # The file may not be written again before that day.
        details.append(f"until {times.day(entry.valid_until)}")
    if entry.stale:
        details.append("stale")
    lead = FOLLOW if is_stated_preference(entry.kind, entry.source) and not entry.stale else ""
    return _neutralise(f"- [{', '.join(details)}] {lead}{words}")


def _describe_left_out(paths: list[str], *, critical: bool, high: bool) -> list[str]:
    descriptions = []
    if paths:
        names = ", ".join(path[:80] for path in paths[:_MAX_NAMES_SHOWN])
        if len(paths) > _MAX_NAMES_SHOWN:
            names += " and others"
        descriptions.append(f"{names} (`amem read PATH`)")
    if critical:
        descriptions.append("older critical entries (`amem recall -i critical`)")
    if high:
        descriptions.append("older high entries (`amem recall -i high`)")
    return descriptions


def _left_out_notice(left_out: list[str]) -> str:
    return _neutralise(f"Left out for lack of room: {'; '.join(left_out)}.") if left_out else ""


def _closing_fence(text: str) -> str:
    """Returns the line that closes a code fence left open in `text`, which would swallow everything after it."""
    fence = ""
    for marker, rest in re.findall(r"(?m)^ {0,3}(`{3,}|~{3,})(.*)$", text):
        if not fence and "`" not in rest:
            fence = marker
        elif marker.startswith(fence) and not rest.strip():
            fence = ""
    return "\n" + fence if fence else ""


IMPORT_LINE = "@AGENTS.md"


def imports_agents_md(text: str) -> bool:
    """Whether the text imports AGENTS.md. Agents ignore an import inside a code fence."""
    return any({IMPORT_LINE, "@./AGENTS.md"} & set(prose.split()) for prose in text.split("```")[::2])
