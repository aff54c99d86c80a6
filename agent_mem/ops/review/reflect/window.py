"""Finds the window, which is the period that a reflection covers, and what changed during it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import times
from agent_mem.model.encoding import lenient_text
from agent_mem.model.locations import place_of
from agent_mem.model.markdown.blocks import split_blocks
from agent_mem.model.markdown.front_matter import front_matter
from agent_mem.ops.review.reflect.history import saved_reflections
from agent_mem.store.history.head import read_head
from agent_mem.store.history.head_cache import pending_paths
from agent_mem.store.history.repository import History, Revision
from agent_mem.workspace.workspace import Workspace


class Window(NamedTuple):
    # The start time, or 0 if the window covers the whole history.
    start: int
    # The commits inside the window, newest first.
    commits: list[Revision]
    # The last commit before the window, or "" if there is none.
    base: str
    # Whether the window starts exactly at `base`. If not, an entry's timestamps decide whether it is inside.
    starts_at_base: bool


class FileChange(NamedTuple):
    path: str
    before: str
    after: str


def find_window(workspace: Workspace, since: str | None = None) -> Window:
    """Returns the window that starts at `since`, a commit or a date, or else at the last saved reflection."""
    head = read_head(workspace.store).commit
    if not head:
        return _window_from_time([], _parse_since(since) if since else _last_saved(workspace)[1])
    with History(workspace.store) as history:
        revisions = history.ancestry(head)
        if since:
            base = _named_commit(revisions, since.strip())
            start = base.time if base else _parse_since(since)
        else:
            name, start = _last_saved(workspace)
            saves = (revision for revision in revisions if name and revision.subject.startswith("reflect:"))
            base = next((save for save in saves if f"reflections/{name}" in history.changes(save)), None)
    if not base:
        return _window_from_time(revisions, start)
    ancestors = {base.commit}
    for revision in revisions:
        if revision.commit in ancestors:
            ancestors.update(revision.parents)
    return Window(start, [revision for revision in revisions if revision.commit not in ancestors], base.commit, True)


def _window_from_time(revisions: list[Revision], start: int) -> Window:
    """Returns the window that starts at a time. The first commit only created the store, so it is left out."""
    # Commit times are in whole seconds, so `start` is rounded down.
    inside = [revision for revision in revisions if revision.parents and revision.time >= start - start % 1000]
    base = next((revision.commit for revision in revisions if revision.time < start or not revision.parents), "")
    return Window(start, inside, base, False)


def _last_saved(workspace: Workspace) -> tuple[str, int]:
    """Returns the file name and time of the last saved reflection, or ("", 0) if there is none.

    The npm tool recorded only the day of a reflection.
    """
    for path in saved_reflections(workspace)[-1:]:
        name, values = path.rpartition("/")[2], front_matter(workspace.store.text(path)).values
        for written in (values.get("saved_at", ""), values.get("date", ""), name[:10]):
            with suppress(ValueError):
                return name, times.from_iso(written)
    return "", 0


def _named_commit(revisions: list[Revision], name: str) -> Revision | None:
    """Returns the commit that a hash prefix or a name such as `HEAD~3` refers to, or None if there is none."""
    parts = re.fullmatch(r"(head|[0-9a-f]{4,40})(?:~(\d{1,9})|([~^]*))", name.lower())
    if not parts:
        return None
    found = revisions[:1] if parts[1] == "head" else [item for item in revisions if item.commit.startswith(parts[1])]
    if len(found) > 1:
        raise AmemError(f'The commit "{name}" is ambiguous.', "Give more of its hash; `amem log` lists them.")
    if not found:
        return None
    by_name, revision = {item.commit: item for item in revisions}, found[0]
    for _ in range(int(parts[2] or len(parts[3]))):
        if not revision.parents:
            raise AmemError(f'"{name}" is before the first commit.', "`amem log` lists the commits.")
        revision = by_name[revision.parents[0]]
    return revision


def _parse_since(since: str) -> int:
    try:
        return times.from_iso(since.strip())
    except ValueError:
        raise AmemError(
            f"{since[:60]!r} is not a date or a commit of the store.",
            "Give --since a date such as 2026-03-06, a hash from `amem log`, or HEAD~3.",
        ) from None


def changed_files(workspace: Workspace, window: Window) -> Iterator[FileChange]:
    """Yields the files that differ from the window's base commit, whether or not the change is committed."""
    store, head = workspace.store, read_head(workspace.store)
    if not window.base:
        return
    with History(store) as history:
        old, new = history.files(window.base), {path: file.blob for path, file in head.files.items()}
        committed = {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)}
        for path in sorted(committed.union(pending_paths(store, head))):
            if (file := workspace.index.files.get(path)) and file.problem:
                continue
            if file or not store.exists(path):
                before, after = history.blob(old.get(path)) or b"", store.read(path) or b""
                if before != after:
                    yield FileChange(path, lenient_text(before), lenient_text(after))


def changed_ids(change: FileChange) -> set[str]:
    """Returns the ids of the entries that were added to the file or changed in it."""
    if not place_of(change.path).holds_entries:
        return set()
    old = {block.raw.rstrip() for block in split_blocks(change.before)}
    return {block.id for block in split_blocks(change.after) if block.id and block.raw.rstrip() not in old}
