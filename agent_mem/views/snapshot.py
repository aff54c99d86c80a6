"""A snapshot as text, fitted to a number of bytes. Whatever is left out is named, with the command for it."""

from typing import NamedTuple

from agent_mem.model.locations import MAIN
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.session.snapshot import Group, MemoryFile, Snapshot
from agent_mem.views.lines import entry_count, entry_line, wording
from agent_mem.views.status import last_commit, notices, position

# For all but the pinned files.
DIGEST_BYTES = 6000
# Critical entries come first, but in the first round they leave room for the rest.
_CRITICAL_SHARE = 0.6
_FIRST_ROUND = 3
_PINNED = "PINNED (system/):"


def _size(*lines: str) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


class FittedSnapshot(NamedTuple):
    text: str
    # These say which entries and pinned files found room in the text.
    entry_ids: list[str]
    pinned_paths: list[str]


class _Section:
    def __init__(self, title: str, lines: list[str], total: int = 0, name: str = "", command: str = "") -> None:
        # A section of entries has one id for each line.
        self.ids: list[str] = []
        self.title, self.lines, self.total, self.name, self.command = title, lines, total, name, command
        self.taken = 0

    def take(self, room: int, most: int | None = None) -> int:
        """Show more lines while they fit in `room`. Gives the bytes used."""
        used = 0
        for line in self.lines[self.taken : most]:
            cost = _size(line) if self.taken or not self.title else _size(self.title, line)
            if used + cost > room:
                break
            used += cost
            self.taken += 1
        return used

    def shown(self) -> list[str]:
        return [*filter(None, [self.title]), *self.lines[: self.taken]] if self.taken else []

    def omission(self) -> str:
        missing = self.total - self.taken
        return f"{missing} {self.name} (amem {self.command})" if missing > 0 else ""


def snapshot(result: Snapshot, budget: int | None = None) -> str:
    return fit_snapshot(result, budget).text


def fit_snapshot(result: Snapshot, budget: int | None, *, with_origin: bool = False) -> FittedSnapshot:
    """Renders as much of the snapshot as fits in `budget` bytes."""
    state, stopped, width = result.status, result.last_session, min(500, (budget or DIGEST_BYTES) // 10)
    header = [
        "CONTEXT SNAPSHOT",
        f"Project: {shortened(state.project, 60)} | {position(state)}",
        *([f"Last commit: {last_commit(state)}"] if state.last_time else []),
        *([f"WHERE WORK STOPPED: {entry_line(stopped, width)[2:]}"] if stopped else []),
        *notices(state),
        *(f"The code of {name} has landed. Its memory awaits `amem merge {name}`." for name in result.landed[:3]),
    ]
    pins = {pin.path: f"--- {pin.path} ---\n{pin.text}" for pin in result.pinned}
    critical = _group("CRITICAL", result.critical, "critical", "recall -i critical", 400, with_origin)
    sections = _sections(result, critical, with_origin)
    # With nothing yet shown, the line of omissions is as long as it will ever be.
    frame = _size(*header, _PINNED, _omissions(sections, []))
    digest = min(DIGEST_BYTES, budget or DIGEST_BYTES) - frame
    whole = (budget or 10**12) - frame
    if sum(map(_size, pins.values())) > whole - digest * _CRITICAL_SHARE:
        whole -= _size(_pin_omission(list(pins)))
    used = critical.take(int(min(digest, whole) * _CRITICAL_SHARE))
    pinned, unfitted = [], []
    for path, text in pins.items():
        if _size(text) <= whole - used:
            pinned.append(text)
            whole -= _size(text)
        else:
            unfitted.append(path)
    room = min(digest - _size(_pin_omission(unfitted)), whole) - used
    for most in (1, _FIRST_ROUND, None):
        for section in (critical, *sections):
            room -= section.take(room, most)
    lines = [
        *header,
        *([_PINNED, *pinned] if pinned else []),
        *(line for s in sections for line in s.shown()),
    ]
    text = "\n".join(filter(None, (*lines, _omissions(sections, unfitted))))
    if budget and _size(text) > budget:
        # Too small even for the frame: say the most useful things first, and cut.
        brief = f"CONTEXT SNAPSHOT\nOver budget, not shown: {', '.join((*pins, 'entries'))} (amem snapshot)"
        return FittedSnapshot(brief.encode()[: budget - 1].decode(errors="ignore"), [], [])
    ids = [entry_id for section in sections for entry_id in section.ids[: section.taken]]
    return FittedSnapshot(text, [*ids, stopped.id] if stopped else ids, [path for path in pins if path not in unfitted])


def _sections(result: Snapshot, critical: _Section, with_origin: bool) -> list[_Section]:
    state = result.status
    goals = [f"- {shortened(goal, 160)}" for goal in result.goals[:12]]
    files = list(map(_file_line, result.files))
    topics = ", ".join(f"{shortened(topic.name, 40)} ({topic.entries})" for topic in result.topics)
    branches = [f"- {shortened(name, 100)} — {shortened(purpose, 80)}" for name, purpose in result.branches]
    on_branch = "" if state.branch == MAIN else f" [branch: {state.branch}] over main"
    sections = [
        _Section("GOALS:", goals, len(result.goals), "goals", "read main.md"),
        critical,
        _group("IMPORTANT", result.important, "important", "recall -i high", 240, with_origin),
        _group("OPEN TASKS", result.tasks, "open tasks", "recall --kind task", 160, with_origin),
        _group("RECENT", result.recent, "other entries", "search WORDS", 160, with_origin),
        _Section(
            f"MEMORY{on_branch} ({result.file_total} files):",
            files,
            result.file_total,
            "files",
            "read memory",
        ),
        _Section("", [f"TOPICS: {topics}"] * bool(topics)),
        _Section(f"BRANCHES ({len(state.branches)}):", branches, len(state.branches), "branches", "branches"),
    ]
    if state.reflections:
        name = shortened(state.reflections[-1], 80)
        line = f"REFLECTIONS: {len(state.reflections)} total, latest: {name.removeprefix('reflections/')}"
        sections.append(
            _Section("", [f"{line} — {shortened(result.reflection or '', 240)}"], 1, "reflection", f"read {name}")
        )
    return sections


def _group(title: str, group: Group, name: str, command: str, width: int, with_origin: bool) -> _Section:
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
        return f"- {name} — {entry_count(file.entries)}, latest: {shortened(wording(file.latest), 60)}"
    about = entry_count(file.entries) if file.entries else shortened(file.description, 80)
    return f"- {name} — {about}".removesuffix(" — ")


def _pin_omission(paths: list[str]) -> str:
    more = f" and {len(paths) - 20} more" if len(paths) > 20 else ""
    names = ", ".join(shortened(path, 80) for path in paths[:20])
    return f"pinned {names}{more} (amem read PATH); " if paths else ""


def _omissions(sections: list[_Section], unfitted: list[str]) -> str:
    listed = _pin_omission(unfitted) + "; ".join(filter(None, (section.omission() for section in sections)))
    return listed and f"NOT SHOWN: {listed.removesuffix('; ')}"
