"""`verify`: finding entries whose cited code has changed or gone, and confirming those that are still true."""

from collections.abc import Iterable
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.lookups import count_with_refs, rows_with_refs
from agent_mem.index.rows import Row
from agent_mem.index.scope import CURRENT, Scope
from agent_mem.index.sources import Sources
from agent_mem.workspace.code_refs import RefChecker
from agent_mem.workspace.lookup import find_row
from agent_mem.workspace.personal.holder import by_store
from agent_mem.workspace.records import Record, RefStatus, record_of
from agent_mem.workspace.sources import sources_for
from agent_mem.workspace.workspace import Workspace


class Accepted(NamedTuple):
    id: str
    # The references that the entry has now.
    refs: list[RefStatus]
    # The references that were removed because their code is gone.
    dropped: list[RefStatus]


class CodeDiff(NamedTuple):
    id: str
    ref: RefStatus
    # This is empty if the project's git history does not have the earlier code.
    diff: str


class Verification(NamedTuple):
    # The entries whose cited code has changed or is missing.
    results: list[Record]
    total: int
    # How many entries that can be sent cite code.
    checked: int
    accepted: list[Accepted] | None = None
    commit: str | None = None
    since: str | None = None
    diffs: list[CodeDiff] | None = None


def verify(
    workspace: Workspace, *, accept: str | Iterable[str] = (), since: str | None = None, diff: bool = False
) -> Verification:
    """Lists the entries that can still be sent, and whose cited code has changed or is missing.

    `accept` takes the ids of entries that are still true. Before the check, their references are updated to the current
    code, and references to missing code are dropped. `since` is a git revision: only entries whose code was changed
    after the work left it are listed. `diff` adds the changes, as far as the project's git history has them.
    """
    changes = None
    if since is not None or diff:
        from agent_mem.ops.review.code_changes import CodeChanges

        changes = CodeChanges(workspace.store.project, since)
    ids = [accept] if isinstance(accept, str) else list(accept)
    accepted, commit = by_store(workspace, ids, _accept) if ids else (None, None)
    sources, results, diffs = _sendable(workspace, with_personal=True), [], []
    for row, statuses in _outdated_rows(workspace, sources):
        refs = [(ref, status) for ref, status in zip(row.entry.refs, statuses, strict=True) if status.status != "fresh"]
        if changes and since is not None:
            refs = [(ref, status) for ref, status in refs if changes.is_touched(ref, status)]
        if refs:
            results.append(record_of(row, statuses))
        if changes and diff:
            diffs += [CodeDiff(row.entry.id, status, changes.diff(ref, status)) for ref, status in refs]
    checked = sum(count_with_refs(index, scope) for _, index, scope in sources)
    return Verification(results, len(results), checked, accepted, commit, since, diffs if diff else None)


def entries_with_changed_code(workspace: Workspace) -> list[Record]:
    """Returns the store's own entries that can still be sent and that cite changed or missing code, oldest first."""
    rows = _outdated_rows(workspace, _sendable(workspace, with_personal=False))
    return [record_of(row, statuses) for row, statuses in rows]


def _outdated_rows(workspace: Workspace, sources: Sources) -> list[tuple[Row, list[RefStatus]]]:
    rows = sources.each(rows_with_refs)
    checker = RefChecker(workspace)
    # The references are sorted by path, so that each file is read only once.
    refs = sorted({ref for row in rows for ref in row.entry.refs})
    outdated = {ref for ref in refs if checker.status(ref).status != "fresh"}
    return [(row, checker.statuses(row.entry)) for row in rows if not outdated.isdisjoint(row.entry.refs)]


def _sendable(workspace: Workspace, *, with_personal: bool) -> Sources:
    """Hooks send archived entries too, so those need checking as much as live ones."""
    scope = Scope(workspace.branch, CURRENT, unexpired_at=workspace.now, with_closed=False)
    return sources_for(workspace, scope, with_personal=with_personal)


class _Confirmed(NamedTuple):
    accepted: list[Accepted]
    commit: str | None


def _accept(workspace: Workspace, ids: list[str]) -> _Confirmed:
    """Updates the entries' references to the current code. Returns the outcome for each, and the commit."""
    from agent_mem.workspace.transaction import changing

    checker = RefChecker(workspace)
    accepted = []
    with changing(workspace, "verify") as change:
        entries = {entry.id: entry for entry in (find_row(workspace, given).entry for given in ids)}
        for entry in entries.values():
            if entry.state in ("forgotten", "superseded"):
                raise AmemError(f"{entry.id} is {entry.state}.", f"`amem restore {entry.id}` brings it back first.")
            renewed = {ref: checker.renewed(ref) for ref in entry.refs}
            confirmed = entry.changed(workspace.now, refs=tuple(dict.fromkeys(filter(None, renewed.values()))))
            if confirmed != entry:
                change.put(confirmed)
            dropped = [checker.status(ref) for ref, new in renewed.items() if not new]
            accepted.append(Accepted(entry.id, checker.statuses(confirmed), dropped))
        change.subject = f"verify: accept {' '.join(entries)}"
    return _Confirmed(accepted, change.commit or None)
