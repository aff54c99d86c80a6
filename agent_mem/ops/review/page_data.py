"""`view`: everything that a person needs to check what the agents believe."""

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
from agent_mem.ops.session.snapshot import Snapshot, snapshot
from agent_mem.store.local_files import REVIEW_HISTORIES
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.entry_history import Event, events_by_id
from agent_mem.workspace.lookup import records
from agent_mem.workspace.masking import masked_value, masks_secrets
from agent_mem.workspace.records import Record
from agent_mem.workspace.workspace import Workspace

_EXCERPT_LINES, _EXCERPT_CHARACTERS = 12, 2000


class Concern(NamedTuple):
    # contradiction, code, prose, markers or duplicate
    kind: str
    # As the branch in force sees them, the older first.
    ids: list[str]
    reason: str | None = None
    # In the store, and on this machine.
    path: str | None = None
    file: str | None = None
    line: int | None = None
    excerpt: str | None = None


class Review(NamedTuple):
    # Every state and branch, and prose. An id stands once more for each branch that changed it.
    entries: list[Record]
    concerns: list[Concern]
    branches: list[Branch]
    # For each branch but main, the days on which its entries were last written, merged ones too.
    branch_days: dict[str, list[str]]
    snapshot: Snapshot


@masks_secrets
def review(workspace: Workspace) -> Review:
    rows = select(workspace.index, Scope(None, ANY_STATE, prose=True))
    coming = snapshot(workspace)
    concerns = _concerns(workspace, coming.status.conflicts)
    events = _histories(workspace, rows, is_committed=not coming.status.uncommitted)
    entries = [
        record._replace(history=masked_value(events[record.id])) if _has_changed(row) else record
        for row, record in zip(rows, records(workspace, rows), strict=True)
    ]
    return Review(entries, concerns, branches(workspace).branches, _branch_days(workspace), coming)


def _has_changed(row: Row) -> bool:
    return bool(row.entry.stamps or row.entry.notes)


def _histories(workspace: Workspace, rows: list[Row], *, is_committed: bool) -> dict[str, list[Event]]:
    """What happened to each changed entry after its creation.

    Each commit that is read costs two parses of a whole file, so a history is kept until its entry changes again.
    """
    changed = list(filter(_has_changed, rows))
    versions: defaultdict[str, str] = defaultdict(str)
    for row in changed:
        versions[row.entry.id] += repr((row.layer, row.entry.stamps, [note.time for note in row.entry.notes]))
    kept = workspace.store.load_sealed(REVIEW_HISTORIES)
    known = {name: kept[name] for name, version in versions.items() if kept.get(name, [""])[0] == version}
    if unknown := [row for row in changed if row.entry.id not in known]:
        for name, events in events_by_id(workspace, unknown).items():
            known[name] = [versions[name], *events[1:]]
        # In a tracked store, a teammate's change stands in the files before any commit of ours tells of it.
        if is_committed or not is_tracked(workspace.store):
            workspace.store.save_cache(REVIEW_HISTORIES, known)
    return {name: list(map(Event._make, events)) for name, (_, *events) in known.items()}


def _concerns(workspace: Workspace, conflicts: list[str]) -> list[Concern]:
    """What could mislead an agent comes before what only wastes its tokens."""
    pairs = [
        Concern(pair.relation, [pair.older.entry.id, pair.newer.entry.id], pair.reason)
        for pair in alike_pairs(workspace)
    ]
    return [
        *(Concern("markers", [], path=path) for path in conflicts),
        *(pair for pair in pairs if pair.kind == "contradiction"),
        *(Concern("code", [record.id]) for record in reversed(entries_with_changed_code(workspace))),
        *(_edited_twice(workspace, path, line) for _, path, line in open_overlaps(workspace.store.read)),
        *(pair for pair in pairs if pair.kind == "duplicate"),
    ]


def _edited_twice(workspace: Workspace, path: str, line: int) -> Concern:
    lines = workspace.store.lenient_text(path).replace("\r\n", "\n").split("\n")
    excerpt = "\n".join(lines[line - 1 :][:_EXCERPT_LINES]).strip()[:_EXCERPT_CHARACTERS]
    return Concern("prose", [], path=path, file=workspace.store.absolute(path), line=line, excerpt=excerpt)


def _branch_days(workspace: Workspace) -> dict[str, list[str]]:
    days = defaultdict(set)
    for row in rows_on_any_branch(workspace.index):
        days[row.layer].add(times.day(row.entry.updated))
    return {name: sorted(found) for name, found in days.items()}
