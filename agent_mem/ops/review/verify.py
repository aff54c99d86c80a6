"""`verify`: finding entries whose cited code has changed or gone, and confirming those that are still true."""

from collections.abc import Iterable
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.lookups import count_with_refs, rows_with_refs
from agent_mem.index.scope import LIVE, Scope
from agent_mem.workspace.code_refs import RefChecker
from agent_mem.workspace.lookup import find_row
from agent_mem.workspace.records import Record, RefStatus, record_of
from agent_mem.workspace.workspace import Workspace


class Accepted(NamedTuple):
    id: str
    # The references that the entry has now.
    refs: list[RefStatus]
    # The references that were removed because their code is gone.
    dropped: list[RefStatus]


class Verification(NamedTuple):
    # The entries whose cited code has changed or is missing.
    results: list[Record]
    total: int
    # How many live entries cite code.
    checked: int
    accepted: list[Accepted] | None = None
    commit: str | None = None


def verify(workspace: Workspace, *, accept: str | Iterable[str] = ()) -> Verification:
    """Lists the live entries whose cited code has changed or is missing.

    `accept` takes the ids of entries that are still true. Before the check, their references are updated to the current
    code, and references to missing code are dropped.
    """
    ids = [accept] if isinstance(accept, str) else list(accept)
    accepted, commit = _accept(workspace, ids) if ids else (None, None)
    results = entries_with_changed_code(workspace)
    checked = count_with_refs(workspace.index, Scope(workspace.branch, LIVE))
    return Verification(results, len(results), checked, accepted, commit)


def entries_with_changed_code(workspace: Workspace) -> list[Record]:
    """Returns the current branch's live entries that cite changed or missing code, oldest first."""
    rows = rows_with_refs(workspace.index, Scope(workspace.branch, LIVE))
    checker = RefChecker(workspace)
    # The references are sorted by path, so that each file is read only once.
    refs = sorted({ref for row in rows for ref in row.entry.refs})
    outdated = {ref for ref in refs if checker.status(ref).status != "fresh"}
    return [record_of(row, checker.statuses(row.entry)) for row in rows if not outdated.isdisjoint(row.entry.refs)]


def _accept(workspace: Workspace, ids: list[str]) -> tuple[list[Accepted], str | None]:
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
    return accepted, change.commit or None
