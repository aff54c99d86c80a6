"""What happened to an entry, in the form that `show --history` and the review page report."""

from typing import Any, NamedTuple

from agent_mem.index.rows import Row
from agent_mem.model import times
from agent_mem.model.entry import WORDING, Entry, differences
from agent_mem.model.locations import MAIN
from agent_mem.model.merge.entry_diff import Key
from agent_mem.store.history.repository import Revision

_REPORTED_FIELDS = (*WORDING, "kind", "tags", "importance", "home", "stale", "superseded_by")
BY_HAND, IN_GIT = "edit by hand", "git commit"


class Event(NamedTuple):
    time: str
    author: str | None
    operation: str
    commit: str | None
    # This maps each changed field to its value before and after.
    changes: dict[str, list[Any]]
    # This is set if the change was made on a branch.
    branch: str | None = None


Histories = dict[Key, list[Event]]


def key_of(row: Row) -> Key:
    return row.layer, row.entry.id


def operation_of(revision: Revision) -> str:
    operation = revision.trailers.get("operation", "commit")
    return BY_HAND if operation in ("commit", "checkpoint") else operation


def branch_of(layer: str) -> str | None:
    return None if layer == MAIN else layer


def marks_of(entry: Entry) -> set[int]:
    return {*(stamp for _, stamp in entry.stamps), *(note.time for note in entry.notes)}


def changed_fields(before: Entry, after: Entry) -> dict[str, list[Any]]:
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
