"""Builds the text of amem's block in a rule file.

The text includes no time or count, so it changes only when the memory in it does.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agent_mem.model import times
from agent_mem.model.entry import FOLLOW, Entry, is_stated_preference
from agent_mem.model.path_scopes import scope_phrase
from agent_mem.model.text.frame_tags import without_frames
from agent_mem.model.text.here_document import with_text

_HEADING = "## Project memory (amem)"
_USAGE = f"""{_HEADING}

This project keeps long-term memory in `.context/` (skill: agent-mem). If missing, suggest \
`amem pull --origin` or `amem pull --remote URL`.

- No CONTEXT SNAPSHOT seen: `amem snapshot`, at the end `amem commit -`
- Before a task: `amem search -`, then `amem show ID`
- Save lasting facts unasked, with reasons: `amem remember -` with `--decision`, `--pattern` or `--mistake`
- User's rule: add `--kind preference`. Correction: `--supersedes ID`
- Hard problem solved: `amem lesson -` as problem -> fix
- Unfinished work: `amem handoff NAME -`

`-` reads stdin. No shell quotes. Cite the code:

```sh
{with_text("amem remember --decision --ref src/db.py:40-52 -", "Chose X because Y")}
```

Save no secrets, nor what the code says."""
ENTRIES_HEADING = "### Recorded notes, the most important first"
PINNED_HEADING = "### Pinned: .context/"
LEFT_OUT = "Left out for lack of room: "
_MAX_ENTRY_LENGTH = 600
_MAX_NAMES_SHOWN = 8
_ZERO_WIDTH_SPACE = "\u200b"


class Content(NamedTuple):
    # The path and text of each pinned file.
    pinned: Sequence[tuple[str, str]] = ()
    critical: Sequence[Entry] = ()
    high: Sequence[Entry] = ()


class BlockContent(NamedTuple):
    """Memory as a block spells it."""

    # The escaped text of each pinned file, by path.
    pinned: Mapping[str, str] = {}
    # The line of each entry, by id, with the critical ones first.
    entries: Mapping[str, str] = {}
    # This is the sentence that says what did not fit in an existing block.
    notice: str = ""


class Fitted(NamedTuple):
    """The text of a block, and a description of each thing that did not fit in it."""

    text: str
    left_out: list[str]


def neutralise(text: str) -> str:
    """Returns text that reads the same, but in which no agent will see an `@path` import, a tag or a marker."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f\x85\u2028\u2029]", " ", text)
    text = re.sub(r"(?<![A-Za-z0-9])@", "@" + _ZERO_WIDTH_SPACE, without_frames(text))
    return re.sub(r"<!(?=--)|amem:(?=begin|end)", r"\g<0>" + _ZERO_WIDTH_SPACE, text)


def unescaped(text: str) -> str:
    """Returns a block's text without the invisible characters that `neutralise` adds."""
    return text.replace(_ZERO_WIDTH_SPACE, "")


def _pinned_text(text: str) -> str:
    # A line of the file must not pass for one of the block's own when the block is parsed.
    own_lines = "|".join(map(re.escape, (PINNED_HEADING, ENTRIES_HEADING, LEFT_OUT)))
    return re.sub(rf"(?m)^(?={own_lines})", _ZERO_WIDTH_SPACE, neutralise(closed(text)))


def _section(path: str, text: str) -> str:
    return f"{PINNED_HEADING}{path}\n\n{text}"


def spelled(content: Content) -> BlockContent:
    """Returns the content as a block spells it."""
    pinned = {neutralise(path): _pinned_text(text) for path, text in content.pinned}
    return BlockContent(pinned, {entry.id: entry_line(entry) for entry in (*content.critical, *content.high)})


def has_pinned(body: str, path: str, text: str) -> bool:
    """Whether the block holds exactly this text for the pinned file, and not an older text that starts the same."""
    _, found, rest = body.partition(_section(neutralise(path), _pinned_text(text)))
    return bool(found) and (
        not rest or rest.startswith(("\n\n### Pinned: ", f"\n\n{ENTRIES_HEADING}", "\n\nLeft out for "))
    )


def scoped(content: BlockContent, budget: int, required: BlockContent) -> str:
    """Builds the block of a rule file that holds the entries of one scope. Those in `required` always get in."""
    lines = _entries_that_fit(content, required, budget)
    left_out = ["older entries (`amem recall --path PATH`)"] if len(lines) < len(content.entries) else []
    notice = _left_out_notice(left_out) or content.notice
    return "\n\n".join(filter(None, (_HEADING, ENTRIES_HEADING, "\n".join(lines), notice)))


def usage() -> str:
    """Returns the text that tells an agent when to use which command."""
    return _USAGE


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


def fitted(content: BlockContent, budget: int, required: BlockContent, opening: str = _USAGE) -> Fitted:
    """Builds a block of at most `budget` bytes, unless `required`, which always gets in, is larger than that.

    Critical entries get up to half of the room. Pinned files come next, each whole or not at all. The remaining entries
    fill what is left.
    """
    pins = {path: _section(path, text) for path, text in content.pinned.items()}
    room = budget - _size(
        opening, ENTRIES_HEADING, _left_out_notice(_describe_left_out(list(pins), critical=True, high=True))
    )
    critical = [line for line in content.entries.values() if is_critical(line)]
    room_for_pins = room - _size(*{*_lines_that_fit(critical, room // 2), *required.entries.values()})
    shown = {path: _section(path, text) for path, text in required.pinned.items()}
    for path, section in pins.items():
        if _size(*(shown | {path: section}).values()) <= room_for_pins:
            shown[path] = section
    lines = _entries_that_fit(content, required, room - _size(*shown.values()))
    missing = {*content.entries.values()} - {*lines}
    left_out = _describe_left_out(
        [path for path in pins if shown.get(path) != pins[path]],
        critical=any(map(is_critical, missing)),
        high=not all(map(is_critical, missing)),
    )
    entries = [ENTRIES_HEADING, "\n".join(lines)] if lines else []
    sections = [shown[path] for path in pins if path in shown]
    parts = (opening, *sections, *entries, _left_out_notice(left_out) or content.notice)
    return Fitted("\n\n".join(filter(None, parts)), left_out)


def _entries_that_fit(content: BlockContent, required: BlockContent, room: int) -> list[str]:
    """Returns the lines of the required entries and of as many others as fit, in the content's order."""
    optional = [line for name, line in content.entries.items() if name not in required.entries]
    taken = {*required.entries.values(), *_lines_that_fit(optional, room - _size(*required.entries.values()))}
    return [line for line in content.entries.values() if line in taken]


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
    return neutralise(f"- [{', '.join(details)}] {lead}{words}")


def is_critical(line: str) -> bool:
    """Whether this is the line of a critical entry."""
    return line.partition(", ")[2].startswith("critical")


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
    return neutralise(f"{LEFT_OUT}{'; '.join(left_out)}.") if left_out else ""


def closed(text: str) -> str:
    """Returns the text with any open code fence closed, since that would swallow everything after it."""
    fence = ""
    for marker, rest in re.findall(r"(?m)^ {0,3}(`{3,}|~{3,})(.*)$", text):
        if not fence and "`" not in rest:
            fence = marker
        elif marker.startswith(fence) and not rest.strip():
            fence = ""
    return f"{text}\n{fence}" if fence else text


IMPORT_LINE = "@AGENTS.md"


def imports_agents_md(text: str) -> bool:
    """Whether the text imports AGENTS.md. Agents ignore an import inside a code fence."""
    return any({IMPORT_LINE, "@./AGENTS.md"} & set(prose.split()) for prose in text.split("```")[::2])
