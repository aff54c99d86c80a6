"""Reads the changes to entries from the store's history, and says which of them reached each copy."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from agent_mem.index.rows import Row
from agent_mem.model import times
from agent_mem.model.entry import Entry
from agent_mem.model.locations import MAIN, place_of
from agent_mem.model.merge.entry_diff import Difference, Version, compare, differing_lines
from agent_mem.model.merge.join import join
from agent_mem.store.history.head import read_head
from agent_mem.store.history.repository import History, Revision
from agent_mem.workspace.history.events import (
    Event,
    Histories,
    branch_of,
    changed_fields,
    key_of,
    marks_of,
    operation_of,
)
from agent_mem.workspace.workspace import Workspace


class _Step(NamedTuple):
    """One change to an entry, in any layer."""

    layer: str
    event: Event
    # The times of the stamps and notes that it added. They identify the change in every copy that it has reached.
    marks: set[int]
    updated: int


def changes_to(workspace: Workspace, ids: Collection[str] | None) -> Iterator[tuple[Revision, Difference]]:
    """Yields each change to these entries, oldest first. With `ids` None, it covers every entry.

    Merge commits are skipped, because they only repeat the changes of their parents.
    """
    if not read_head(workspace.store).commit:
        return
    with History(workspace.store) as history:
        for revision in reversed(history.ancestry(history.head())):
            named = revision.trailers.get("entries")
            is_about_others = named == "none" or (named and ids is not None and set(named.split()).isdisjoint(ids))
            if len(revision.parents) != 1 or is_about_others:
                continue
            blobs = {path: pair for path, pair in history.changes(revision).items() if place_of(path).holds_entries}
            contents = {path: (history.blob(old), history.blob(new)) for path, (old, new) in blobs.items()}
            yield from ((revision, difference) for difference in compared(contents, ids))


def compared(contents: dict[str, tuple[bytes | None, bytes | None]], ids: Collection[str] | None) -> list[Difference]:
    parts = {path: differing_lines(*pair) for path, pair in contents.items()}
    old, new = (Version({path: pair[side] for path, pair in parts.items()}) for side in (0, 1))
    return compare(old, new, ids)


def committed_events(workspace: Workspace, rows: list[Row]) -> Histories:
    """Returns the changes that the store's history has of each copy, oldest first."""
    steps: defaultdict[str, list[_Step]] = defaultdict(list)
    on_main: dict[str, Entry] = {}
    anywhere: dict[str, Entry] = {}
    for revision, (layer, before, after) in changes_to(workspace, {row.entry.id for row in rows}):
        if not after:
            continue
        if layer == MAIN:
            before, on_main[after.id] = before or anywhere.get(after.id), after
        elif seen := on_main.get(after.id) or (None if before else first_on_main(workspace, revision, layer, after)):
            # A branch sees main's version beneath its own, so what main changed meanwhile is not the branch's doing.
            before, after = join(before or seen, seen), join(after, seen)
        anywhere[after.id] = after
        if before and (changes := changed_fields(before, after)):
            event = Event(
                times.iso(revision.time),
                revision.author,
                operation_of(revision),
                revision.commit,
                changes,
                branch_of(layer),
            )
            steps[after.id].append(_Step(layer, event, marks_of(after) - marks_of(before), after.updated))
    return {key_of(row): list(_that_reached(row, steps[row.entry.id])) for row in rows}


def _that_reached(row: Row, steps: list[_Step]) -> Iterator[Event]:
    """Yields the events that made this copy what it is. Another branch's count only once they have been merged."""
    own_marks, reported, seen = marks_of(row.entry), set[int](), set[tuple[int, str]]()
    for layer, event, marks, updated in steps:
        if layer not in (MAIN, row.layer) and marks.isdisjoint(own_marks):
            continue
        # A merge repeats the changes that it brings, under the name of whoever merged.
        is_repeat = (marks and marks <= reported) or (updated, repr(event.changes)) in seen
        reported |= marks
        seen.add((updated, repr(event.changes)))
        if not is_repeat:
            yield event


def first_on_main(workspace: Workspace, revision: Revision, layer: str, entry: Entry) -> Entry | None:
    """Returns main's version of an entry at the moment when a branch first changed it."""
    if layer == MAIN or not (entry.stamps or entry.notes):
        return None
    with History(workspace.store) as history:
        blob = history.files(revision.parents[0]).get(entry.home)
        return Version({entry.home: history.blob(blob)}).entry((MAIN, entry.id))
