"""Gathers the review page's entries: the project's and the user's own, each copy with its history."""

from collections import Counter
from typing import NamedTuple

from agent_mem.index.rows import PROSE, Row
from agent_mem.index.scope import ANY_STATE, Scope, select
from agent_mem.model.locations import HANDOFFS, MAIN
from agent_mem.model.standing import is_pinned
from agent_mem.store.history.head import read_head
from agent_mem.store.history.head_cache import pending_paths
from agent_mem.store.local_files import REVIEW_HISTORIES
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.history.arrivals import Arrivals
from agent_mem.workspace.history.committed import committed_events
from agent_mem.workspace.history.committers import with_committers
from agent_mem.workspace.history.events import Event, Histories, key_of
from agent_mem.workspace.history.timeline import completed
from agent_mem.workspace.lookup import records_as_written
from agent_mem.workspace.masking import masked_value
from agent_mem.workspace.records import Record, record_of
from agent_mem.workspace.review.switch import held_by_review
from agent_mem.workspace.sources import readable_personal, sources_for
from agent_mem.workspace.workspace import Workspace


class PageEntry(NamedTuple):
    # This is the entry as the files have it, whatever review holds.
    record: Record
    is_handoff: bool
    # This is "waiting" or "rejected" if review keeps this version from the user's agent.
    held: str | None
    # The version that the agent gets instead, if there is one.
    approved: Record | None


def page_entries(workspace: Workspace) -> list[PageEntry]:
    """Returns every copy of every entry, and the prose outside pinned files, oldest first."""
    scope = Scope(None, ANY_STATE, prose=True)
    shared = select(workspace.index, scope)
    own, arrivals = _personal_rows(workspace, scope), Arrivals(workspace)
    if workspace.is_for_others:
        shared = [row for row in shared if not (row.entry.forgotten and row.entry.id in arrivals.moved_away)]
    histories = own_histories = _histories(workspace, shared)
    if not (workspace.is_for_others and is_tracked(workspace.store)):
        # An imported record keeps its old date, so without this a reviewer of what is new would never see it.
        for row in (row for row in shared if row.entry.id in arrivals.imports):
            histories[key_of(row)] = [arrivals.imports[row.entry.id], *histories.get(key_of(row), [])]
    with readable_personal(workspace) as personal:
        if personal and own:
            own_histories = _histories(personal, own)
    # The page shows each pinned file whole, so its passages would only repeat it.
    rows = [row for row in (*shared, *own) if row.entry.kind != PROSE or not is_pinned(row.path)]
    rows.sort(key=lambda row: row.entry.created)
    hidden, changes = set(workspace.hidden_ids()), held_by_review(workspace)
    entries = []
    for row, record in zip(rows, records_as_written(workspace, rows), strict=True):
        if events := (own_histories if row.is_personal else histories).get(key_of(row)):
            record = record._replace(history=masked_value(events))
        if record.id in hidden:
            record = record._replace(hidden=True)
        held = held_state(workspace, row.entry.id) if changes and not row.is_personal else None
        approved = None
        if held and changes and changes.has_approved(row):
            approved = record_of(changes.approved_row(row), [])
        entries.append(PageEntry(record, row.entry.home == HANDOFFS and bool(row.entry.title), held, approved))
    return entries


def held_state(workspace: Workspace, target: str) -> str | None:
    """Returns "waiting" or "rejected" if review holds a change to this id or pinned path."""
    changes = held_by_review(workspace)
    if not changes or target not in changes.held:
        return None
    return "waiting" if changes.held[target].is_waiting else "rejected"


def counts_of(entries: list[PageEntry], branch: str) -> dict[str, int]:
    """Counts the entries by state, and the live ones by place. The first count is the one that `status` prints."""
    records = [entry.record for entry in entries if entry.record.kind != PROSE]
    changed_here = {record.id for record in records if record.branch == branch and not record.personal}
    here, elsewhere, own = f"live on {branch}", "live on other branches", "personal"

    def label(record: Record) -> str:
        if record.state != "live":
            return record.state
        if record.personal:
            return own
        is_inherited = record.branch == MAIN and record.id not in changed_here
        return here if record.branch == branch or is_inherited else elsewhere

    counts = Counter(map(label, records))
    return {
        name: counts[name] for name in (here, elsewhere, own, "archived", "superseded", "forgotten") if counts[name]
    }


def _personal_rows(workspace: Workspace, scope: Scope) -> list[Row]:
    """Returns the user's global entries and those private to this project, with any that a sandbox has delayed."""
    _, *others = sources_for(workspace, scope, with_hidden=True)
    return [row for _, index, part in others if index.store.is_personal for row in select(index, part)]


def _histories(workspace: Workspace, rows: list[Row]) -> Histories:
    """Returns the events after the creation of each copy that has changed."""
    rows = [row for row in rows if row.entry.kind != PROSE]
    if workspace.is_for_others and is_tracked(workspace.store):
        # A tracked store's own history lies in .local/, and has wordings that nobody else has seen.
        return with_committers(workspace, rows, {})
    changed = [row for row in rows if row.entry.stamps or row.entry.notes]
    return completed(workspace, rows, _cached_events(workspace, changed))


def _cached_events(workspace: Workspace, rows: list[Row]) -> Histories:
    """Reading one commit means parsing a whole file twice, so a copy's events are cached until it changes again."""
    cached = workspace.store.load_sealed(REVIEW_HISTORIES)
    names = {
        key_of(row): repr((key_of(row), row.entry.stamps, [note.time for note in row.entry.notes])) for row in rows
    }
    known = {key: list(map(Event._make, cached[name])) for key, name in names.items() if name in cached}
    if unknown := [row for row in rows if key_of(row) not in known]:
        known |= committed_events(workspace, unknown)
        # A change can reach the files before the history, as one by git in a tracked store does.
        if not is_tracked(workspace.store) or not pending_paths(workspace.store, read_head(workspace.store)):
            workspace.store.save_cache(REVIEW_HISTORIES, {names[key]: events for key, events in known.items()})
    return known
