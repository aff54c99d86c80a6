"""Converts the review to the data that the page's scripts read."""

from typing import Any

from agent_mem.ops.review.page_data import Review
from agent_mem.ops.review.page_entries import PageEntry
from agent_mem.store.shell import USES_POWERSHELL
from agent_mem.views.data import to_data
from agent_mem.views.snapshot import snapshot


def page_data(review: Review) -> dict[str, Any]:
    next_snapshot, state = review.snapshot, review.snapshot.status
    text = snapshot(next_snapshot) + "\n"
    return {
        "project": state.project,
        "branch": state.branch,
        "time": next_snapshot.time,
        "powershell": USES_POWERSHELL,
        "entries": list(map(_entry_data, review.entries)),
        "branches": [to_data(branch) | {"days": review.branch_days.get(branch.name, [])} for branch in review.branches],
        "snapshot": {
            "text": text,
            "bytes": _size(text),
            "pinned": [{"path": pin.path, "bytes": _size(pin.text)} for pin in next_snapshot.pinned],
        },
        **{
            name: to_data(getattr(review, name))
            for name in ("folder", "is_global", "counts", "concerns", "merges", "pinned", "inbox", "sessions")
        },
    }


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _entry_data(entry: PageEntry) -> dict[str, Any]:
    """Returns the entry's fields, without those that are empty or can be derived from the others."""
    record = entry.record
    unneeded = ("fields", "updated") if record.updated == record.created else ("fields",)
    pairs = [*zip(record._fields, record, strict=True), *zip(entry._fields[1:], entry[1:], strict=True)]
    return {name: to_data(value) for name, value in pairs if value and name not in unneeded}
