"""`reflect save`: saving a reflection and applying its conclusions, in one commit."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.rows import Row
from agent_mem.index.scope import LIVE, Scope
from agent_mem.model import limits, times
from agent_mem.model.encoding import plain
from agent_mem.model.entry import KINDS, Entry
from agent_mem.model.locations import KIND_FILES, MAIN, category_of, place_of
from agent_mem.model.markdown.entry_syntax import write_entry
from agent_mem.model.text.infer_kind import kind_from_wording
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.review.reflect.pairs import ids_in
from agent_mem.ops.review.reflect.parse import Item, fields_of, joined, sections_of, stale_claim
from agent_mem.ops.review.reflect.size_limits import Brief, brief_of
from agent_mem.ops.review.reflect.stale_claims import StaleFinder
from agent_mem.ops.review.reflect.window import find_window
from agent_mem.ops.save.remember import split_lesson
from agent_mem.store.history.head import read_head
from agent_mem.workspace.append import find_same, with_origin
from agent_mem.workspace.transaction import Change, changing
from agent_mem.workspace.validation import check_growth, entry_text, tag_list, without_secrets
from agent_mem.workspace.workspace import Workspace


class UnusedLine(NamedTuple):
    """An item of the reflection that could not be applied, and why."""

    line: int
    text: str
    reason: str


class Reflected(NamedTuple):
    path: str
    created: list[Brief]
    already_known: list[Brief]
    marked_stale: list[Brief]
    already_stale: list[Brief]
    unused: list[UnusedLine]
    dry_run: bool
    commit: str | None
    # The ids of each group of entries that the reflection called compatible.
    dismissed: list[list[str]] | None = None


def reflect_save(workspace: Workspace, text: str, *, dry_run: bool = False) -> Reflected:
    """Saves a reflection written in Markdown, and applies its conclusions.

    Bullets under a heading about lessons or gaps become entries on main. Entries named under a heading about stale
    entries are marked stale, and a pair of ids under Not Contradictions is never reported again. The result's `unused`
    lists the items that could not be applied, each with the reason. `dry_run` changes nothing.
    """
    text = plain(text).rstrip()
    if not text:
        raise AmemError("The reflection is empty.", "Usage: amem reflect save -, and send it on stdin with <<'EOF'.")
    limits.check_size("The reflection", len(text.encode(errors="replace")), limits.MIB)
    text = without_secrets(workspace, text)
    sections = sections_of(text)
    if not sections:
        workspace.warn(
            "It has no known heading, so it is kept as it is and makes no entries. `amem reflect` lists them."
        )
        text = f"## Raw Reflection\n\n{text}"
    with changing(workspace, "reflect", dry_run=dry_run) as change:
        # File rules are checked for each item instead, so that one full file does not fail the whole reflection.
        change.keeps_file_rules = False
        actions = _Actions(change)
        actions.apply_each(
            sections.get("lessons", []), lambda item: actions.add(_entry_from_item(workspace, item, "lesson"))
        )
        actions.apply_each(sections.get("gaps", []), lambda item: actions.add(_entry_from_item(workspace, item, "")))
        actions.apply_each(sections.get("stale", []), actions.mark_stale)
        actions.apply_each(sections.get("compatible", []), actions.dismiss)
        day = times.day(workspace.now)
        path = _unused_path(workspace, day)
        change.draft.write(path, f"{_front_matter(workspace, len(actions.created))}\n# Reflection: {day}\n\n{text}\n")
        change.subject = f"reflect: {joined(sections.get('summary', []))[:60] or day}"
    return Reflected(
        path,
        actions.created,
        actions.already_known,
        actions.marked_stale,
        actions.already_stale,
        sorted(actions.unused),
        dry_run,
        change.commit or None,
        actions.dismissed or None,
    )


class _Actions:
    """Applies a reflection's items to a change, and collects the outcome of each."""

    def __init__(self, change: Change) -> None:
        self._change, self._workspace = change, change.workspace
        self._finder = StaleFinder(change.workspace)
        self._bodies: set[str] = set()
        self._marked: set[str] = set()
        self._growth: dict[str, int] = {}
        self.created: list[Brief] = []
        self.already_known: list[Brief] = []
        self.marked_stale: list[Brief] = []
        self.already_stale: list[Brief] = []
        self.unused: list[UnusedLine] = []
        self.dismissed: list[list[str]] = []

    def apply_each(self, items: list[Item], act: Callable[[Item], None]) -> None:
        """Calls `act` on each bullet. An item that fails or is not a bullet is recorded as unused."""
        for item in items:
            try:
                if not item.is_bullet:
                    raise AmemError("it is not a bullet")
                act(item)
            except AmemError as error:
                self.unused.append(UnusedLine(item.line, shortened(item.text, 100), str(error).rstrip(".")))

    def add(self, entry: Entry) -> None:
        """Adds the entry to main, unless main or an earlier item has the same text."""
        workspace = self._workspace
        if entry.body in self._bodies:
            return
        if same := find_same(workspace, entry, Scope(MAIN, LIVE)):
            self.already_known.append(brief_of(same))
        else:
            # If the branch already has this entry, main gets it under the same id, so that a merge makes no duplicate.
            same = find_same(workspace, entry)
            entry = same.entry if same else with_origin(workspace, entry)
            self._check_room(entry)
            self._change.put(entry, MAIN)
            self.created.append(brief_of(Row(0, MAIN, entry.home, 0, entry)))
        self._bodies.add(entry.body)

    def dismiss(self, item: Item) -> None:
        """Checks that the item names a pair. The saved reflection itself is the record of the dismissal."""
        if len(ids := ids_in(self._workspace, item)) < 2:
            raise AmemError("it does not have the whole ids of two entries")
        self.dismissed.append(sorted(ids))

    def _check_room(self, entry: Entry) -> None:
        """Raises AmemError if the entry's file is unreadable, is read-only or would exceed its size limit."""
        if file := self._workspace.index.files.get(entry.home):
            if file.problem:
                raise AmemError(file.problem)
            growth = self._growth.get(file.path, 0) + len(write_entry(entry)) + 1
            check_growth(file.path, file.read_only, file.size_limit, file.characters, file.characters + growth)
            self._growth[file.path] = growth

    def mark_stale(self, item: Item) -> None:
        """Marks the entries that the item names as stale. If one of them cannot be marked, none is."""
        now = self._workspace.now
        rows = [row for row in self._finder.rows_for(stale_claim(item)) if row.entry.id not in self._marked]
        for row in rows:
            if row.entry.state not in ("live", "archived"):
                raise AmemError(f"{row.entry.id} is {row.entry.state} already")
            if self._workspace.index.files[row.path].read_only:
                raise AmemError(f"{row.path} is read-only")
        for row in rows:
            self._marked.add(row.entry.id)
            if row.entry.stale:
                self.already_stale.append(brief_of(row))
            else:
                self._change.put(row.entry.changed(now, stale=times.day(now)), row.layer)
                self.marked_stale.append(brief_of(row))


def _entry_from_item(workspace: Workspace, item: Item, default_kind: str) -> Entry:
    """Builds an unsaved entry from an item's fields."""
    fields = fields_of(item)
    text, problem, resolution = (
        entry_text(workspace, fields.get(name, ""), name, required=False) for name in ("text", "problem", "resolution")
    )
    kind = fields.get("type", "").lower() or ("lesson" if problem or resolution else default_kind)
    if kind and kind not in KINDS:
        raise AmemError(f"its type is not one of {', '.join(KIND_FILES)}")
    home = KIND_FILES[category_of(kind)]
    entry = Entry(
        "", 0, kind=kind or kind_from_wording(text), tags=tag_list(workspace, fields.get("tags", "")), home=home
    )
    if kind == "lesson" and not (problem or resolution):
        if (" -> " in text or "→" in text) and all(sides := split_lesson(text)):
            problem, resolution = sides
            text = f"{problem} — {resolution}"
        elif "type" in fields:
            problem = resolution = text
    if kind != "lesson" or not (problem or resolution):
        return entry._replace(text="\n".join(filter(None, (text, problem, resolution))))
    title = " ".join((text or problem or resolution).split())
    return entry._replace(title=title, problem=problem or text, resolution=resolution or text)


def _unused_path(workspace: Workspace, day: str) -> str:
    """Returns the path for a new reflection on this day.

    Its number is higher than any other of that day, including archived ones, so that the names stay in order.
    """
    stem = f"reflections/{day}"
    homes = [place_of(path).home for path in workspace.index.files]
    suffixes = [home.removeprefix(stem).removesuffix(".md")[1:] or "1" for home in homes if home.startswith(stem)]
    last = max((int(suffix) for suffix in suffixes if suffix.isdecimal()), default=0)
    paths = (f"{stem}-{number}.md" if number > 1 else f"{stem}.md" for number in count(last + 1))
    return workspace.store.writable(next(path for path in paths if not workspace.store.exists(path)))


def _front_matter(workspace: Workspace, extracted: int) -> str:
    """Returns the reflection's front matter. `extracted` is the number of entries that it created."""
    window, day = find_window(workspace), times.day(workspace.now)
    start = window.start or min((commit.time for commit in window.commits), default=workspace.now)
    lines = (
        f'date: "{day}"',
        f'window_start: "{times.day(start)}"',
        f'window_end: "{day}"',
        f"commits_reviewed: {len(window.commits)}",
        f'last_commit_hash: "{read_head(workspace.store).commit[:7]}"',
        f"entries_extracted: {extracted}",
        f'saved_at: "{times.iso(workspace.now)}"',
    )
    return "\n".join(("---", *lines, "---", ""))
