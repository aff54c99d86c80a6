"""Names the authors of changes to a tracked store, whom only the project's git knows."""

from typing import Any

from agent_mem.index.rows import Row
from agent_mem.model import times
from agent_mem.model.entry import WORDING
from agent_mem.model.locations import MAIN
from agent_mem.store.project.store_commits import StoreCommit, store_commits
from agent_mem.workspace.history.events import BY_HAND, IN_GIT, Event, Histories, key_of, marks_of
from agent_mem.workspace.workspace import Workspace


def with_committers(workspace: Workspace, rows: list[Row], histories: Histories) -> Histories:
    """Names the authors of the changes that the project's git brought, which look like our own edits by hand."""
    changed = [row for row in rows if histories.get(key_of(row)) or marks_of(row.entry)]
    commits = store_commits(workspace.store) if changed else []
    written = ["\n".join(commit.added) for commit in commits]
    result = dict(histories)
    for row in changed:
        revising = [commit for commit in commits if row.entry.id in commit.revised_ids]
        events = histories.get(key_of(row), [])
        sources = [_source_of(event, revising, commits, written) for event in events]
        # A clone's history starts after the earlier changes, so only their authors and times are known.
        earlier = [commit for commit in revising if commit not in sources and _precedes(commit, events)]
        result[key_of(row)] = [
            *(as_event(commit, {}) for commit in earlier if marks_of(row.entry) and row.layer == MAIN),
            *(
                as_event(source, event.changes)._replace(branch=event.branch) if source else event
                for event, source in zip(events, sources, strict=True)
            ),
        ]
    return result


def _precedes(commit: StoreCommit, events: list[Event]) -> bool:
    return not events or times.iso(commit.time)[:19] < events[0].time[:19]


def _source_of(
    event: Event, revising: list[StoreCommit], commits: list[StoreCommit], written: list[str]
) -> StoreCommit | None:
    """Returns the project's commit that made this change, or None if it was made here."""
    if event.operation != BY_HAND:
        return None
    new_lines = [
        line.strip()
        for name, (old, new) in event.changes.items()
        if name in (*WORDING, "notes")
        for line in set(_lines(new)) - set(_lines(old))
    ]
    candidates = revising
    if longest := max(new_lines, key=len, default=""):
        having = [commit for commit, text in zip(commits, written, strict=True) if longest in text]
        # A later change to another field writes the same words again.
        candidates = [commit for commit in having if not any(longest in line for line in commit.removed)] or having
    earlier = [commit for commit in candidates if times.iso(commit.time)[:19] <= event.time[:19]]
    return earlier[-1] if earlier else None


def _lines(value: str | list[str]) -> list[str]:
    return (value if isinstance(value, str) else "\n".join(value)).splitlines()


def as_event(commit: StoreCommit, changes: dict[str, list[Any]]) -> Event:
    return Event(times.iso(commit.time), commit.author, IN_GIT, commit.commit, changes)
