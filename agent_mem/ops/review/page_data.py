"""Gathers the data for the review page, on which a person checks what the agents have saved."""

from collections import defaultdict
from typing import NamedTuple

from agent_mem.index.lookups import rows_on_any_branch
from agent_mem.index.rows import Row
from agent_mem.index.scope import ANY_STATE, Scope, select
from agent_mem.model import times
from agent_mem.model.merge.prose_conflicts import open_overlaps
from agent_mem.ops.branches.manage import Branch, branches
from agent_mem.ops.review.reflect.pairs import alike_pairs
from agent_mem.ops.review.verify import entries_with_changed_code
from agent_mem.ops.session.snapshot import Snapshot, briefing
from agent_mem.store.local_files import REVIEW_HISTORIES
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.entry_history import Event, events_by_id
from agent_mem.workspace.lookup import records_as_written
from agent_mem.workspace.masking import masked_value, masks_secrets
from agent_mem.workspace.records import Record
from agent_mem.workspace.workspace import Workspace

_EXCERPT_LINES, _EXCERPT_CHARACTERS = 12, 2000


class Concern(NamedTuple):
    """Something in memory that needs a person's attention."""

    # This is "contradiction", "code", "prose", "markers" or "duplicate".
    kind: str
    # The entries concerned, as the current branch sees them. The older one comes first.
    ids: list[str]
    reason: str | None = None
    # `path` is relative to the store, and `file` is the same path made absolute.
    path: str | None = None
    file: str | None = None
    line: int | None = None
    excerpt: str | None = None


class Review(NamedTuple):
    # This covers every state and branch, and prose too. An entry appears again for each branch that changed it.
    entries: list[Record]
    concerns: list[Concern]
    branches: list[Branch]
    # For each branch except main, this lists the days on which its entries, merged or not, were last written.
    branch_days: dict[str, list[str]]
    snapshot: Snapshot


@masks_secrets
def review(workspace: Workspace) -> Review:
    """Returns all that the review page shows: the entries, concerns, branches and next snapshot."""
    rows = select(workspace.index, Scope(None, ANY_STATE, prose=True))
    next_snapshot = briefing(workspace)
    concerns = _concerns(workspace, next_snapshot.status.conflicts)
    events = _histories(workspace, rows, is_committed=not next_snapshot.status.uncommitted)
    entries = [
        record._replace(history=masked_value(events[record.id])) if _has_changed(row) else record
        for row, record in zip(rows, records_as_written(workspace, rows), strict=True)
    ]
    return Review(entries, concerns, branches(workspace).branches, _branch_days(workspace), next_snapshot)


def _has_changed(row: Row) -> bool:
    return bool(row.entry.stamps or row.entry.notes)


def _histories(workspace: Workspace, rows: list[Row], *, is_committed: bool) -> dict[str, list[Event]]:
    """Returns the events after the creation of each changed entry, by id.

    Reading one commit means parsing a whole file twice, so an entry's events are cached until it changes again.
    """
    changed = list(filter(_has_changed, rows))
    versions: defaultdict[str, str] = defaultdict(str)
    for row in changed:
        versions[row.entry.id] += repr((row.layer, row.entry.stamps, [note.time for note in row.entry.notes]))
    cached = workspace.store.load_sealed(REVIEW_HISTORIES)
    known = {
        entry_id: cached[entry_id] for entry_id, version in versions.items() if cached.get(entry_id, [""])[0] == version
    }
    if unknown := [row for row in changed if row.entry.id not in known]:
        for entry_id, events in events_by_id(workspace, unknown).items():
            known[entry_id] = [versions[entry_id], *events[1:]]
        # In a tracked store, a teammate's change reaches the files before our history. Caching then would miss it.
        if is_committed or not is_tracked(workspace.store):
            workspace.store.save_cache(REVIEW_HISTORIES, known)
    return {entry_id: list(map(Event._make, events)) for entry_id, (_, *events) in known.items()}


def _concerns(workspace: Workspace, conflicts: list[str]) -> list[Concern]:
    """Returns the concerns. Those that could mislead an agent come before those that only waste its tokens."""
    pairs = [
        Concern(pair.relation, [pair.older.entry.id, pair.newer.entry.id], pair.reason)
        for pair in alike_pairs(workspace)
    ]
    return [
        *(Concern("markers", [], path=path) for path in conflicts),
        *(pair for pair in pairs if pair.kind == "contradiction"),
        *(Concern("code", [record.id]) for record in reversed(entries_with_changed_code(workspace))),
        *(_prose_conflict(workspace, path, line) for _, path, line in open_overlaps(workspace.store.read)),
        *(pair for pair in pairs if pair.kind == "duplicate"),
    ]


def _prose_conflict(workspace: Workspace, path: str, line: int) -> Concern:
    """Returns the concern for a passage that both sides of a merge edited, with an excerpt of it."""
    lines = workspace.store.lenient_text(path).replace("\r\n", "\n").split("\n")
    excerpt = "\n".join(lines[line - 1 :][:_EXCERPT_LINES]).strip()[:_EXCERPT_CHARACTERS]
    return Concern("prose", [], path=path, file=workspace.store.absolute(path), line=line, excerpt=excerpt)


def _branch_days(workspace: Workspace) -> dict[str, list[str]]:
    days = defaultdict(set)
    for row in rows_on_any_branch(workspace.index):
        days[row.layer].add(times.day(row.entry.updated))
    return {name: sorted(found) for name, found in days.items()}
