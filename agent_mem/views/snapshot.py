"""Formats a snapshot as text that fits a number of bytes.

The last line names whatever was left out, with the command that shows it.
"""

from typing import NamedTuple

from agent_mem.model.entry import FOLLOW
from agent_mem.model.locations import MAIN
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.session.snapshot import MemoryFile, Snapshot
from agent_mem.views.lines import entry_line, handoff_label, is_to_follow, unconfirmed_label
from agent_mem.views.status import branch_line, last_commit, notices
from agent_mem.workspace.overview import Status
from agent_mem.workspace.records import Record

# The digest is everything in a snapshot except the pinned files. This is its maximum size.
_DIGEST_BYTES = 6000
# Handoffs and then critical entries get room first, but only these shares until the other sections have had a turn.
_HANDOFF_SHARE, _CRITICAL_SHARE = 0.5, 0.6
# The sections are filled in rounds: up to one line each, then up to three, then as many as fit.
_LINES_BY_ROUND = (1, 3, None)
_PINNED_TITLE, _NOTHING_PINNED = "PINNED (system/):", "PINNED (system/): nothing"
_PREFERENCES_TITLE = "PREFERENCES (the user stated these; follow them)"
_UNCONFIRMED_TITLE = "UNCONFIRMED (from the user's earlier messages; follow what applies):"
_MAX_DOCUMENTS, _MAX_UNCONFIRMED = 8, 12


def _size(*lines: str) -> int:
    """Returns the size of the lines in bytes, with a line break after each."""
    return sum(len(line.encode()) + 1 for line in lines)


class FittedSnapshot(NamedTuple):
    text: str
    # These are the entries and pinned files that the text includes.
    entry_ids: list[str]
    pinned_paths: list[str]

    @property
    def has_preferences(self) -> bool:
        return FOLLOW in self.text or _PREFERENCES_TITLE in self.text or _UNCONFIRMED_TITLE in self.text


class _Section:
    """A part of the snapshot, which shows as many of its lines as there is room for.

    If it shows fewer than `total`, the last line of the snapshot calls the rest `name`, and suggests `command`.
    """

    def __init__(self, title: str, lines: list[str], total: int = 0, name: str = "", command: str = "") -> None:
        # A section of entries has one id for each line.
        self.ids: list[str] = []
        self.title, self.lines, self.total, self.name, self.command = title, lines, total, name, command
        self.shown_count = 0
        # `total` also counts the lines of these sections.
        self.counted_with: list[_Section] = []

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
        missing = self.total - sum(section.shown_count for section in (self, *self.counted_with))
        return f"{missing} {self.name} (amem {self.command})" if missing > 0 else ""


def snapshot(result: Snapshot, budget: int | None = None) -> str:
    """Returns the snapshot's text. Without a `budget`, every pinned file is included in full."""
    return fit_snapshot(result, budget).text


def fit_snapshot(result: Snapshot, budget: int | None, *, reader: str | None = None) -> FittedSnapshot:
    """Renders as much of the snapshot as fits in `budget` bytes.

    Handoffs and critical entries get room first, then the pinned files, and then all sections in turn. For a hook,
    `reader` is the user's name: entries by anyone else then name their author, and the store's state is left out.
    """
    state, last_session = result.status, result.last_session
    width = min(500, (budget or _DIGEST_BYTES) // 10)
    header = [
        "CONTEXT SNAPSHOT",
        *_state_lines(state, is_for_hook=reader is not None),
        *([f"WHERE WORK STOPPED: {entry_line(last_session, width, reader=reader)[2:]}"] if last_session else []),
        *([f"SINCE THEN: {entry_line(result.since_then, width // 2, reader=reader)[2:]}"] if result.since_then else []),
        *notices(state),
        *(
            [f"The code has changed under these notes of your rules: {', '.join(result.doubted)}"]
            if result.doubted
            else []
        ),
        *(f"The code of {name} has landed. Its memory awaits `amem merge {name}`." for name in result.landed[:3]),
    ]
    pins = {pin.path: f"--- {pin.path} ---\n{pin.text}" for pin in result.pinned}
    handoffs = _handoff_section(result, min(_DIGEST_BYTES, budget or _DIGEST_BYTES))
    sections = [handoffs, *_sections(result, reader)]
    critical = next(section for section in sections if section.name == "critical")
    # Room is reserved for the header and the `NOT SHOWN` line. Nothing is shown yet, so that line is at its longest.
    reserved = _size(*header, _PINNED_TITLE, _omissions(sections, []))
    digest_room = min(_DIGEST_BYTES, budget or _DIGEST_BYTES) - reserved
    total_room = (budget or 10**12) - reserved
    if sum(map(_size, pins.values())) > total_room - digest_room * (1 if handoffs.lines else _CRITICAL_SHARE):
        # Some pinned files may not fit, so room is reserved to name them.
        total_room -= _size(_pin_omission(list(pins)))
    used = handoffs.fill(int(min(digest_room, total_room) * _HANDOFF_SHARE))
    used += critical.fill(int((min(digest_room, total_room) - used) * _CRITICAL_SHARE))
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
    if reader is None and not pins:
        # Scripts written for the npm tool look for this word in the command's output.
        header.append(_NOTHING_PINNED)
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
    ids += [summary.id for summary in (last_session, result.since_then) if summary]
    return FittedSnapshot(text, ids, [path for path in pins if path not in omitted_pins])


def _state_lines(state: Status, *, is_for_hook: bool) -> list[str]:
    if is_for_hook:
        return [] if state.branch == MAIN else [f"Branch: {state.branch}"]
    lines = [f"Project: {shortened(state.project, 60)} | {branch_line(state)}"]
    return [*lines, f"Last commit: {last_commit(state)}"] if state.last_time else lines


def _sections(result: Snapshot, reader: str | None) -> list[_Section]:
    """Returns the sections in the order in which they are printed."""
    state = result.status
    goals = [f"- {shortened(goal, 160)}" for goal in result.goals[:12]]
    documents = list(map(_document_line, result.documents[:_MAX_DOCUMENTS]))
    branches = [f"- {shortened(name, 100)} — {shortened(purpose, 80)}" for name, purpose in result.branches]
    sections = [
        _Section("GOALS:", goals, len(result.goals), "goals", "read main.md"),
        *_entry_sections(result, reader),
        _Section("DOCUMENTS (amem read PATH):", documents, len(result.documents), "documents", "read memory"),
        _Section(f"BRANCHES ({len(state.branches)}):", branches, len(state.branches), "branches", "branches"),
    ]
    # A reflection that starts with a list has no summary.
    if state.reflections and not (result.reflection or "").startswith("- "):
        name = shortened(state.reflections[-1], 80)
        line = f"LAST REFLECTION ({name.removeprefix('reflections/')}): {shortened(result.reflection or '', 240)}"
        sections.append(_Section("", [line], 1, "reflection", f"read {name}"))
    return sections


def _handoff_section(result: Snapshot, room: int) -> _Section:
    """The more handoffs there are, the less of each is shown, so that every one is named."""
    handoffs = result.handoffs.entries
    width = min(400, max(20, room // 4 // max(1, len(handoffs))))
    lines = [f"- {shortened(one.title, 60)}: {shortened(one.text, width)} {handoff_label(one)}" for one in handoffs]
    made = _Section("OPEN HANDOFFS (amem handoff NAME):", lines, result.handoffs.total, "handoffs", "handoff")
    made.ids = [one.id for one in handoffs]
    return made


def _unconfirmed_section(result: Snapshot) -> _Section:
    # What the user asked for in so many words comes before a judge's picks.
    items = sorted(result.unconfirmed, key=lambda item: item.source != "prompt")[:_MAX_UNCONFIRMED]
    lines = [f"- {shortened(item.text, 400)} {unconfirmed_label(item.id, item.created)}" for item in items]
    made = _Section(_UNCONFIRMED_TITLE, lines, len(result.unconfirmed), "unconfirmed", "inbox")
    made.ids = [item.id for item in items]
    return made


def _entry_sections(result: Snapshot, reader: str | None) -> list[_Section]:
    """Returns the sections of entries. An entry that belongs to several is in the first of them only."""
    listed: set[str] = set()

    def section(title: str, entries: list[Record], width: int, total: int = 0, *omitted: str) -> _Section:
        new = [record for record in entries if record.id not in listed]
        listed.update(record.id for record in new)
        lines = []
        for record in new:
            lead = FOLLOW if is_to_follow(record) and title != _PREFERENCES_TITLE else ""
            lines.append(f"- {lead}{entry_line(record, width, reader=reader)[2:]}")
        made = _Section(f"{title}:", lines, total, *omitted)
        made.ids = [record.id for record in new]
        return made

    critical, important, tasks, recent = result.critical, result.important, result.tasks, result.recent
    sections = [
        section("CRITICAL", critical.entries, 400, critical.total, "critical", "recall -i critical"),
        section("IMPORTANT", important.entries, 240, important.total, "important", "recall -i high"),
        section("OPEN TASKS", tasks.entries, 160, tasks.total, "open tasks", "recall --kind task"),
    ]
    # The header shows these summaries.
    summaries = sum(record.state == "live" for record in filter(None, (result.last_session, result.since_then)))
    ordinary = [
        section(_PREFERENCES_TITLE, list(filter(is_to_follow, result.preferences.entries)), 240),
        section("ON THE CODE IN PROGRESS", result.on_changes, 400),
        section("RECENT", recent.entries, 240, recent.total - summaries, "other entries", "search WORDS"),
    ]
    ordinary[-1].counted_with = ordinary[:-1]
    return [*sections, ordinary[0], _unconfirmed_section(result), *ordinary[1:]]


def _document_line(file: MemoryFile) -> str:
    return f"- {shortened(file.path, 80)} — {shortened(file.description, 80)}".removesuffix(" — ")


def _pin_omission(paths: list[str]) -> str:
    """Returns a phrase that names the pinned files that were left out, or an empty string if there are none."""
    more = f" and {len(paths) - 20} more" if len(paths) > 20 else ""
    names = ", ".join(shortened(path, 80) for path in paths[:20])
    return f"pinned {names}{more} (amem read PATH); " if paths else ""


def _omissions(sections: list[_Section], omitted_pins: list[str]) -> str:
    """Returns the `NOT SHOWN` line, or an empty string if everything is shown."""
    listed = _pin_omission(omitted_pins) + "; ".join(filter(None, (section.omission() for section in sections)))
    return f"NOT SHOWN: {listed.removesuffix('; ')}" if listed else ""
