"""The stretch of the store's past that a reflection looks at, and what changed in it."""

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
    # 0 for all of the past.
    start: int
    # Newest first.
    commits: list[Revision]
    # The last commit before it; empty if there is none.
    base: str
    # Whether it starts exactly at `base`. If not, an entry's own times say whether it is inside.
    starts_at_base: bool


class FileChange(NamedTuple):
    path: str
    before: str
    after: str


def find_window(workspace: Workspace, since: str | None = None) -> Window:
    """From `since`, a commit or a date, or else from the last saved reflection."""
    head = read_head(workspace.store).commit
    if not head:
        return _from_time([], _given_time(since) if since else _last_saved(workspace)[1])
    with History(workspace.store) as history:
        revisions = history.ancestry(head)
        if since:
            base = _named_commit(revisions, since.strip())
            start = base.time if base else _given_time(since)
        else:
            name, start = _last_saved(workspace)
            saves = (revision for revision in revisions if name and revision.subject.startswith("reflect:"))
            base = next((save for save in saves if f"reflections/{name}" in history.changes(save)), None)
    if not base:
        return _from_time(revisions, start)
    before = {base.commit}
    for revision in revisions:
        if revision.commit in before:
            before.update(revision.parents)
    return Window(start, [revision for revision in revisions if revision.commit not in before], base.commit, True)


def _from_time(revisions: list[Revision], start: int) -> Window:
    """The first commit only made the store, so it is never activity."""
    inside = [revision for revision in revisions if revision.parents and revision.time >= start - start % 1000]
    base = next((revision.commit for revision in revisions if revision.time < start or not revision.parents), "")
    return Window(start, inside, base, False)


def _last_saved(workspace: Workspace) -> tuple[str, int]:
    """Its file's name and its time. Of the npm tool's, only the day is known."""
    for path in saved_reflections(workspace)[-1:]:
        name, values = path.rpartition("/")[2], front_matter(workspace.store.text(path)).values
        for written in (values.get("saved_at", ""), values.get("date", ""), name[:10]):
            with suppress(ValueError):
                return name, times.from_iso(written)
    return "", 0


def _named_commit(revisions: list[Revision], name: str) -> Revision | None:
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


def _given_time(since: str) -> int:
    try:
        return times.from_iso(since.strip())
    except ValueError:
        raise AmemError(
            f"{since[:60]!r} is not a date or a commit of the store.",
            "Give --since a date such as 2026-03-06, a hash from `amem log`, or HEAD~3.",
        ) from None


def changed_files(workspace: Workspace, window: Window) -> Iterator[FileChange]:
    """Against the window's base, committed or not."""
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
    """The entries that are new in the file, or read differently."""
    if not place_of(change.path).holds_entries:
        return set()
    old = {block.raw.rstrip() for block in split_blocks(change.before)}
    return {block.id for block in split_blocks(change.after) if block.id and block.raw.rstrip() not in old}
