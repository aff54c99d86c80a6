"""Formats a snapshot as text that fits a number of bytes.

The last line names whatever was left out, with the command that shows it.
"""

from typing import NamedTuple

from agent_mem.model.locations import MAIN
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.session.snapshot import Group, MemoryFile, Snapshot
from agent_mem.views.lines import display_text, entry_count, entry_line
from agent_mem.views.status import branch_line, last_commit, notices

# The digest is everything in a snapshot except the pinned files. This is its maximum size.
_DIGEST_BYTES = 6000
# Critical entries get room first, but only this share of it until the other sections have had a turn.
_CRITICAL_SHARE = 0.6
# The sections are filled in rounds: up to one line each, then up to three, then as many as fit.
_LINES_BY_ROUND = (1, 3, None)
_PINNED_TITLE = "PINNED (system/):"


def _size(*lines: str) -> int:
    """Returns the size of the lines in bytes, with a line break after each."""
    return sum(len(line.encode()) + 1 for line in lines)


class FittedSnapshot(NamedTuple):
    text: str
    # These are the entries and pinned files that the text includes.
    entry_ids: list[str]
    pinned_paths: list[str]


class _Section:
    """A part of the snapshot, which shows as many of its lines as there is room for.

    If it shows fewer than `total`, the last line of the snapshot calls the rest `name`, and suggests `command`.
    """

    def __init__(self, title: str, lines: list[str], total: int = 0, name: str = "", command: str = "") -> None:
        # A section of entries has one id for each line.
        self.ids: list[str] = []
        self.title, self.lines, self.total, self.name, self.command = title, lines, total, name, command
        self.shown_count = 0

    def fill(self, room: int, max_lines: int | None = None) -> int:
        """Shows more lines while they fit in `room` bytes, up to `max_lines` in all. Returns the bytes used."""
        used = 0
        for line in self.lines[self.shown_count : max_lines]:
            needs_title = self.title and not self.shown_count
            cost = _size(self.title, line) if needs_title else _size(line)
            if used + cost > room:
                break
            used += cost
            self.shown_count += 1
        return used

    def shown_lines(self) -> list[str]:
        """Returns the title and the lines that fit, or nothing if no line fits."""
        return [*filter(None, [self.title]), *self.lines[: self.shown_count]] if self.shown_count else []

    def omission(self) -> str:
        """Returns a phrase that counts what was left out, or an empty string if everything is shown."""
        missing = self.total - self.shown_count
        return f"{missing} {self.name} (amem {self.command})" if missing > 0 else ""


def snapshot(result: Snapshot, budget: int | None = None) -> str:
    """Returns the snapshot's text. Without a `budget`, every pinned file is included in full."""
    return fit_snapshot(result, budget).text


def fit_snapshot(result: Snapshot, budget: int | None, *, with_origin: bool = False) -> FittedSnapshot:
    """Renders as much of the snapshot as fits in `budget` bytes.

    Critical entries get room first, then the pinned files, and then all sections in turn.
    """
    state, last_session = result.status, result.last_session
    width = min(500, (budget or _DIGEST_BYTES) // 10)
    header = [
        "CONTEXT SNAPSHOT",
        f"Project: {shortened(state.project, 60)} | {branch_line(state)}",
        *([f"Last commit: {last_commit(state)}"] if state.last_time else []),
        *([f"WHERE WORK STOPPED: {entry_line(last_session, width)[2:]}"] if last_session else []),
        *notices(state),
        *(f"The code of {name} has landed. Its memory awaits `amem merge {name}`." for name in result.landed[:3]),
    ]
    pins = {pin.path: f"--- {pin.path} ---\n{pin.text}" for pin in result.pinned}
    critical = _entry_section("CRITICAL", result.critical, "critical", "recall -i critical", 400, with_origin)
    sections = _sections(result, critical, with_origin)
    # Room is reserved for the header and the `NOT SHOWN` line. Nothing is shown yet, so that line is at its longest.
    reserved = _size(*header, _PINNED_TITLE, _omissions(sections, []))
    digest_room = min(_DIGEST_BYTES, budget or _DIGEST_BYTES) - reserved
    total_room = (budget or 10**12) - reserved
    if sum(map(_size, pins.values())) > total_room - digest_room * _CRITICAL_SHARE:
        # Some pinned files may not fit, so room is reserved to name them.
        total_room -= _size(_pin_omission(list(pins)))
    used = critical.fill(int(min(digest_room, total_room) * _CRITICAL_SHARE))
    pinned, omitted_pins = [], []
    for path, text in pins.items():
        if _size(text) <= total_room - used:
            pinned.append(text)
            total_room -= _size(text)
        else:
            omitted_pins.append(path)
    room = min(digest_room - _size(_pin_omission(omitted_pins)), total_room) - used
    for max_lines in _LINES_BY_ROUND:
        for section in (critical, *sections):
            room -= section.fill(room, max_lines)
    lines = [
        *header,
        *([_PINNED_TITLE, *pinned] if pinned else []),
        *(line for section in sections for line in section.shown_lines()),
    ]
    text = "\n".join(filter(None, (*lines, _omissions(sections, omitted_pins))))
    if budget and _size(text) > budget:
        # Not even the header fits. Fall back to a short notice, which has the most useful words first, and cut it.
        notice = f"CONTEXT SNAPSHOT\nOver budget, not shown: {', '.join((*pins, 'entries'))} (amem snapshot)"
        return FittedSnapshot(notice.encode()[: budget - 1].decode(errors="ignore"), [], [])
    ids = [entry_id for section in sections for entry_id in section.ids[: section.shown_count]]
    if last_session:
        ids.append(last_session.id)
    return FittedSnapshot(text, ids, [path for path in pins if path not in omitted_pins])


def _sections(result: Snapshot, critical: _Section, with_origin: bool) -> list[_Section]:
    """Returns the sections in the order in which they are printed."""
    state = result.status
    goals = [f"- {shortened(goal, 160)}" for goal in result.goals[:12]]
    files = list(map(_file_line, result.files))
    topics = ", ".join(f"{shortened(topic.name, 40)} ({topic.entries})" for topic in result.topics)
    branches = [f"- {shortened(name, 100)} — {shortened(purpose, 80)}" for name, purpose in result.branches]
    on_branch = "" if state.branch == MAIN else f" [branch: {state.branch}] over main"
    sections = [
        _Section("GOALS:", goals, len(result.goals), "goals", "read main.md"),
        critical,
        _entry_section("IMPORTANT", result.important, "important", "recall -i high", 240, with_origin),
        _entry_section("OPEN TASKS", result.tasks, "open tasks", "recall --kind task", 160, with_origin),
        _entry_section("RECENT", result.recent, "other entries", "search WORDS", 160, with_origin),
        _Section(
            f"MEMORY{on_branch} ({result.file_total} files):",
            files,
            result.file_total,
            "files",
            "read memory",
        ),
        _Section("", [f"TOPICS: {topics}"] if topics else []),
        _Section(f"BRANCHES ({len(state.branches)}):", branches, len(state.branches), "branches", "branches"),
    ]
    if state.reflections:
        name = shortened(state.reflections[-1], 80)
        line = f"REFLECTIONS: {len(state.reflections)} total, latest: {name.removeprefix('reflections/')}"
        sections.append(
            _Section("", [f"{line} — {shortened(result.reflection or '', 240)}"], 1, "reflection", f"read {name}")
        )
    return sections


def _entry_section(title: str, group: Group, name: str, command: str, width: int, with_origin: bool) -> _Section:
    """Returns a section with one line for each entry of the group."""
    section = _Section(
        f"{title}:",
        [entry_line(record, width, with_origin=with_origin) for record in group.entries],
        group.total,
        name,
        command,
    )
    section.ids = [record.id for record in group.entries]
    return section


def _file_line(file: MemoryFile) -> str:
    name = shortened(file.path.removeprefix("memory/"), 80)
    if file.latest:
        return f"- {name} — {entry_count(file.entries)}, latest: {shortened(display_text(file.latest), 60)}"
    about = entry_count(file.entries) if file.entries else shortened(file.description, 80)
    return f"- {name} — {about}".removesuffix(" — ")


def _pin_omission(paths: list[str]) -> str:
    """Returns a phrase that names the pinned files that were left out, or an empty string if there are none."""
    more = f" and {len(paths) - 20} more" if len(paths) > 20 else ""
    names = ", ".join(shortened(path, 80) for path in paths[:20])
    return f"pinned {names}{more} (amem read PATH); " if paths else ""


def _omissions(sections: list[_Section], omitted_pins: list[str]) -> str:
    """Returns the `NOT SHOWN` line, or an empty string if everything is shown."""
    listed = _pin_omission(omitted_pins) + "; ".join(filter(None, (section.omission() for section in sections)))
    return f"NOT SHOWN: {listed.removesuffix('; ')}" if listed else ""
