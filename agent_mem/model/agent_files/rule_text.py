"""What our block in a rule file says. It has no time or count, so it changes only with its content."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.model.entry import Entry
from agent_mem.model.text.frame_tags import without_frames
from agent_mem.model.text.here_document import with_text

_HEADING = "## Project memory (amem)"
_USAGE = f"""{_HEADING}

This project keeps long-term memory in `.context/`. The `agent-mem` skill has the details.

- Starting, with no CONTEXT SNAPSHOT in sight: `amem snapshot`
- Before a task: `amem search -`, and `amem show ID` for at most five hits
- You chose between alternatives: `amem remember --decision -`
- You found a way that works, or one that fails: `amem remember --pattern -`, `amem remember --mistake -`
- You solved a problem after a search for its cause: `amem lesson -`, as problem -> fix
- The user corrects a saved fact: `amem remember --supersedes ID -`
- Before a risky experiment: `amem branch NAME -`
- You finished a piece of work: `amem commit -`

Each `-` reads your text. Give it as below, never in quotes, so that the shell leaves it alone:

```sh
{with_text("amem remember --decision -", "Chose X because Y")}
```

Save lasting facts, one at a time and with the reason, without asking. Save no secrets, nor what the code says."""
_ENTRIES = "### Recorded notes, the most important first"
_ENTRY_CHARACTERS = 600
_NAMES_SHOWN = 8
_INVISIBLE = "\u200b"


class Content(NamedTuple):
    # Each path with its text.
    pinned: Sequence[tuple[str, str]] = ()
    critical: Sequence[Entry] = ()
    high: Sequence[Entry] = ()


class Fitted(NamedTuple):
    text: str
    left_out: list[str]


def inert(text: str) -> str:
    """The same to a reader, but no agent takes `@path` in it for an import, or anything for a tag or marker."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f\x85\u2028\u2029]", " ", text)
    text = re.sub(r"(?<![A-Za-z0-9])@", "@" + _INVISIBLE, without_frames(text))
    return re.sub(r"<!(?=--)|amem:(?=begin|end)", r"\g<0>" + _INVISIBLE, text)


def pinned_section(path: str, text: str) -> str:
    return inert(f"### Pinned: .context/{path}\n\n{text}{_missing_fence(text)}")


def has_pinned(body: str, path: str, text: str) -> bool:
    """Whether the file stands whole in a block: not as the start of a longer text that it once was."""
    _, found, rest = body.partition(pinned_section(path, text))
    return bool(found) and (not rest or rest.startswith(("\n\n### Pinned: ", f"\n\n{_ENTRIES}", "\n\nLeft out for ")))


def is_full(body: str) -> bool:
    return "\nThis project keeps long-term memory in " in body


def pointer(path: str) -> str:
    """For an agent that gets the content from another file."""
    return (
        f"{_HEADING}\n\nThe project's memory, and how to use it, is in {path}. Read that file if it is not loaded.\n"
        "`amem snapshot` shows the memory, `amem search -` searches it, and this adds to it:\n\n"
        f"```sh\n{with_text('amem remember -', 'A fact, with its reason')}\n```"
    )


def fitted(content: Content, budget: int) -> Fitted:
    """Within `budget` bytes. Critical entries get up to half, then come whole pinned files, then other entries."""
    pins = {path: pinned_section(path, text) for path, text in content.pinned}
    critical, high = ([_entry_line(entry) for entry in group] for group in (content.critical, content.high))
    room = budget - _size(_USAGE, _ENTRIES, _omissions(_left_out(list(pins), critical=True, high=True)))
    room_for_pins = room - _size(*_first(critical, room // 2))
    shown: dict[str, str] = {}
    for path, section in pins.items():
        if _size(*shown.values(), section) <= room_for_pins:
            shown[path] = section
    lines = _first(critical + high, room - _size(*shown.values()))
    left_out = _left_out(
        [path for path in pins if path not in shown],
        critical=len(lines) < len(critical),
        high=bool(high) and len(lines) < len(critical + high),
    )
    entries = [_ENTRIES, "\n".join(lines)] if lines else []
    return Fitted("\n\n".join(filter(None, (_USAGE, *shown.values(), *entries, _omissions(left_out)))), left_out)


def _size(*parts: str) -> int:
    """With room for the line ends to become CRLF."""
    return sum(len(part.encode()) + part.count("\n") + 4 for part in parts)


def _first(lines: list[str], room: int) -> list[str]:
    for taken, line in enumerate(lines):
        if (room := room - _size(line)) < 0:
            return lines[:taken]
    return lines


def _entry_line(entry: Entry) -> str:
    words = " ".join(entry.wording.split())
    if len(words) > _ENTRY_CHARACTERS:
        words = f"{words[:_ENTRY_CHARACTERS]}… (`amem show {entry.id}` has the rest)"
    return inert(f"- [{entry.id}, {entry.importance}{', stale' * bool(entry.stale)}] {words}")


def _left_out(paths: list[str], *, critical: bool, high: bool) -> list[str]:
    names = ", ".join(path[:80] for path in paths[:_NAMES_SHOWN]) + " and others" * (len(paths) > _NAMES_SHOWN)
    return [
        *[f"{names} (`amem read PATH`)"] * bool(paths),
        *["older critical entries (`amem recall -i critical`)"] * critical,
        *["older high entries (`amem recall -i high`)"] * high,
    ]


def _omissions(left_out: list[str]) -> str:
    return inert(f"Left out for lack of room: {'; '.join(left_out)}.") if left_out else ""


def _missing_fence(text: str) -> str:
    """A code fence left open would take in all that follows it."""
    fence = ""
    for marker, rest in re.findall(r"(?m)^ {0,3}(`{3,}|~{3,})(.*)$", text):
        if not fence and "`" not in rest:
            fence = marker
        elif marker.startswith(fence) and not rest.strip():
            fence = ""
    return fence and "\n" + fence


IMPORT_LINE = "@AGENTS.md"


def imports_agents_md(text: str) -> bool:
    """Outside code fences, where agents import nothing."""
    return any({IMPORT_LINE, "@./AGENTS.md"} & set(prose.split()) for prose in text.split("```")[::2])
