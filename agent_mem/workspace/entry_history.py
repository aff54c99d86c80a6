"""The history of single entries: who changed them, and what they said before."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from agent_mem.index.lookups import rows_changed_after
from agent_mem.index.rows import Row
from agent_mem.model import times
from agent_mem.model.entry import WORDING, Entry, differences
from agent_mem.model.locations import MAIN, place_of
from agent_mem.model.merge.entry_diff import Difference, Version, compare, differing_lines
from agent_mem.store.history.head import read_head
from agent_mem.store.history.repository import History, Revision
from agent_mem.workspace.workspace import Workspace

_REPORTED_FIELDS = (*WORDING, "kind", "tags", "importance", "home", "stale", "superseded_by")


class Event(NamedTuple):
    time: str
    author: str | None
    operation: str
    commit: str | None
    # This maps each changed field to its value before and after.
    changes: dict[str, list[Any]]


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
            parts = {path: differing_lines(*map(history.blob, pair)) for path, pair in blobs.items()}
            old, new = (Version({path: pair[side] for path, pair in parts.items()}) for side in (0, 1))
            yield from ((revision, difference) for difference in compare(old, new, ids))


def events_of(workspace: Workspace, row: Row) -> list[Event]:
    return events_by_id(workspace, [row])[row.entry.id]


def events_by_id(workspace: Workspace, rows: list[Row]) -> dict[str, list[Event]]:
    """Returns the events of each entry, oldest first and starting with its creation."""
    by_id = {row.entry.id: row for row in rows}
    events = {
        name: [Event(times.iso(row.entry.created), row.entry.author or None, "created", None, {})]
        for name, row in by_id.items()
    }
    latest: dict[str, Entry] = {}
    seen = set()
    for revision, (layer, before, after) in changes_to(workspace, by_id):
        if not after or (layer not in (MAIN, by_id[after.id].layer) and not after.stamps and not after.notes):
            continue
        # A branch's first copy has no earlier version in its own layer.
        before = before or latest.get(after.id) or _first_on_main(workspace, revision, layer, after)
        latest[after.id] = after
        changes = _changed_fields(before, after) if before else {}
        if changes and (mark := (after.id, after.updated, repr(changes))) not in seen:
            seen.add(mark)
            operation = revision.trailers.get("operation", "commit")
            operation = "edit by hand" if operation in ("commit", "checkpoint") else operation
            events[after.id].append(
                Event(times.iso(revision.time), revision.author, operation, revision.commit, changes)
            )
    return events


def _first_on_main(workspace: Workspace, revision: Revision, layer: str, entry: Entry) -> Entry | None:
    """Returns main's version of an entry at the moment when a branch first changed it."""
    if layer == MAIN or not (entry.stamps or entry.notes):
        return None
    with History(workspace.store) as history:
        blob = history.files(revision.parents[0]).get(entry.home)
        return Version({entry.home: history.blob(blob)}).entry((MAIN, entry.id))


def _changed_fields(before: Entry, after: Entry) -> dict[str, list[Any]]:
    """Returns the fields that differ, in the form that `show --history` prints."""

    def shown(entry: Entry) -> dict[str, Any]:
        return {name: getattr(entry, name) for name in _REPORTED_FIELDS} | {
            "state": entry.state,
            "done": bool(entry.done),
            "valid_from": entry.valid_from and times.iso(entry.valid_from),
            "valid_until": 0 if entry.superseded else entry.valid_until and times.iso(entry.valid_until),
            "scope": list(entry.scope),
            "refs": [f"{ref.path}:{ref.first}-{ref.last}" if ref.first else ref.path for ref in entry.refs],
        }

    old, new = shown(before), shown(after)
    changes = {name: [old[name], value] for name, value in new.items() if old[name] != value}
    if "refs" in differences(before, after):
        changes["refs"] = [old["refs"], new["refs"]]
    notes = [
        [note.text for note in one.active_notes if note not in other.active_notes]
        for one, other in ((before, after), (after, before))
    ]
    return changes | ({"notes": notes} if any(notes) else {})


def rewind_index(workspace: Workspace, moment: int) -> None:
    """Switches to an in-memory copy of the index, in which each entry reads as it did at `moment`."""
    index = workspace.index
    rows = rows_changed_after(index, moment)
    fields = (*WORDING, "kind", "tags", "importance")
    reworded = {row.entry.id for row in rows if any(row.entry.stamp_of(name) > moment for name in fields)}
    then: dict[str, Entry] = {}
    for revision, (layer, before, after) in changes_to(workspace, reworded) if reworded else ():
        for version in filter(None, (before or (after and _first_on_main(workspace, revision, layer, after)), after)):
            if then.get(version.id, version).updated <= version.updated <= moment:
                then[version.id] = version
    rewound = {}
    for row in rows:
        earlier = then.get(row.entry.id, row.entry)
        notes = tuple(note for note in row.entry.notes if note.time <= moment)
        entry = row.entry._replace(notes=notes, **{name: getattr(earlier, name) for name in fields})
        if entry != row.entry:
            rewound[row.num] = entry
    if rewound:
        index.reword(rewound)
