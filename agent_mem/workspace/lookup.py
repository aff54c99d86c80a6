"""Finding an entry by its id, and turning rows into records."""

import os
from collections.abc import Iterable

from agent_mem.errors import AmemError
from agent_mem.index.lookups import row_with_id, rows_with_id_prefix
from agent_mem.index.rows import PROSE, Row
from agent_mem.index.scope import ANY_STATE, Scope, select
from agent_mem.model.entry import Entry
from agent_mem.model.locations import is_deleted_branch
from agent_mem.model.secrets.redaction import masked
from agent_mem.workspace.records import Record, record_of
from agent_mem.workspace.review.switch import held_by_review
from agent_mem.workspace.workspace import Workspace

_CANDIDATES = 8


def rows_with_prefix(workspace: Workspace, prefix: str, branch: str | None) -> list[Row]:
    """Returns the rows whose id starts with `prefix`. An exact match excludes the longer ids."""
    rows = rows_with_id_prefix(workspace.index, Scope(branch, ANY_STATE, prose=True), prefix, _CANDIDATES + 1)
    return [row for row in rows if row.entry.id == prefix] or rows


def id_prefix(given: str) -> str:
    """Returns the id, or its start, without what surrounds it where amem prints it."""
    return given.strip().strip("[]").removeprefix("id:").lower()


def find_row(workspace: Workspace, given: str, *, prose: bool = False) -> Row:
    """Returns the one entry, in any state, whose id starts with `given`. It raises if there is none or several."""
    prefix = id_prefix(given)
    if not prefix or not prefix.isprintable():
        raise AmemError("That is not an id.", "Usage: give an id that `amem search` or `amem recall` printed.")
    rows = rows_with_prefix(workspace, prefix, workspace.branch)
    if not prose:
        rows = [row for row in rows if row.entry.kind != PROSE] or rows
    if len(rows) > 1:
        raise AmemError(
            f'The id "{given}" is ambiguous.', f"Give more of one of these:{_candidate_lines(workspace, rows)}"
        )
    if not rows:
        raise AmemError(f'Entry "{given[:60]}" not found.', _not_found_hint(workspace, prefix))
    if rows[0].entry.kind == PROSE and not prose:
        raise AmemError(f"{given} is prose, not an entry.", f"Change it with `amem write {rows[0].path}`.")
    return rows[0]


def _not_found_hint(workspace: Workspace, prefix: str) -> str:
    """Returns the hint for an id that was not found."""
    if elsewhere := rows_with_prefix(workspace, prefix, None):
        if is_deleted_branch(elsewhere[0].layer):
            return f"Its branch was deleted: `amem restore {prefix}` brings the entry here."
        return f"It is on another branch: add `--branch {elsewhere[0].layer}`."
    from agent_mem.store.local.inbox_file import Inbox

    if any(item.id.startswith(prefix) for item in Inbox(workspace.store).items):
        return f"It is in the inbox. `amem inbox` shows it, and `amem inbox accept {prefix}` or `reject` decides."
    for length in range(min(len(prefix) - 1, 8), 1, -1):
        if near := rows_with_prefix(workspace, prefix[:length], workspace.branch):
            return f"The nearest ids are:{_candidate_lines(workspace, near)}"
    newest = select(workspace.index, Scope(workspace.branch), newest=3)
    return "`amem search WORDS` prints ids." + (
        f" The newest are:{_candidate_lines(workspace, newest)}" if newest else ""
    )


def _candidate_lines(workspace: Workspace, rows: list[Row]) -> str:
    rows = as_approved(workspace, rows)
    lines = [f"\n  {row.entry.id} {' '.join(masked(row.entry.wording).split())[:70]}" for row in rows[:_CANDIDATES]]
    more = "\n  ..." if len(rows) > _CANDIDATES else ""
    return "".join(lines) + more


def as_approved(workspace: Workspace, rows: Iterable[Row]) -> list[Row]:
    """Returns the rows with the approved version in place of each one that review holds."""
    held = held_by_review(workspace)
    return [held.approved_row(row) if held and not row.is_personal else row for row in rows]


def records(workspace: Workspace, rows: Iterable[Row]) -> list[Record]:
    """Converts rows to records as this user's agent may read them, and checks their refs against the code."""
    hidden = workspace.hidden_ids()
    found = records_as_written(workspace, as_approved(workspace, rows))
    return [record._replace(hidden=True) if record.id in hidden else record for record in found]


def records_as_written(workspace: Workspace, rows: list[Row]) -> list[Record]:
    """Converts rows to records, whatever review holds, and checks their refs against the code."""
    if not any(row.entry.refs for row in rows):
        return [record_of(row, []) for row in rows]
    from agent_mem.workspace.code_refs import RefChecker

    checker = RefChecker(workspace)
    return [record_of(row, checker.statuses(row.entry)) for row in rows]


def placed_records(workspace: Workspace, placed: Iterable[tuple[str, str]]) -> list[Record]:
    """Returns the records of the entries that a change has just written, given their layers and ids."""
    keys = list(placed)
    return records(
        workspace, filter(None, workspace.read_index(lambda: [row_with_id(workspace.index, *key) for key in keys]))
    )


def entry_in(workspace: Workspace, layer: str, entry_id: str) -> Entry | None:
    """Returns the entry as that layer sees it over main, or None."""
    row = row_with_id(workspace.index, layer, entry_id)
    return row.entry if row else None


def names_a_path(workspace: Workspace, target: str) -> bool:
    """Whether an argument that can be an id or a path is a path."""
    return any(char in target for char in "./\\") or os.path.exists(workspace.store.absolute(target or "?"))


def record_by_id(workspace: Workspace, entry_id: str) -> Record:
    return records(workspace, [workspace.read_index(lambda: find_row(workspace, entry_id))])[0]
