"""`forget --local` and `restore --local`: keeping entries from this user's agent, with no change for the team."""

from collections.abc import Iterable

from agent_mem.errors import AmemError
from agent_mem.index.rows import Row
from agent_mem.ops.install.sync_rules import refresh_rules
from agent_mem.workspace.lookup import names_a_path, records
from agent_mem.workspace.personal.holder import visible_row
from agent_mem.workspace.records import Record
from agent_mem.workspace.workspace import Workspace


def hide(workspace: Workspace, ids: Iterable[str], rows: Iterable[Row] = ()) -> list[Record]:
    """Hides the entries with these ids, and these rows. Returns those that were not hidden yet."""
    return _set_hidden(workspace, [*_named(workspace, ids), *rows], is_hidden=True)


def unhide(workspace: Workspace, ids: Iterable[str]) -> list[Record]:
    """Lets the entries with these ids reach the agent again. Returns those that were hidden."""
    return _set_hidden(workspace, _named(workspace, ids), is_hidden=False)


def _named(workspace: Workspace, ids: Iterable[str]) -> list[Row]:
    if workspace.store.is_personal:
        raise AmemError("--local needs a project's store.", "Without it, the command changes your personal store.")
    if path := next((given for given in ids if names_a_path(workspace, given)), ""):
        raise AmemError(f"--local takes the ids of entries, and {path[:80]} is a path.", "`amem recall` prints ids.")
    return [visible_row(workspace, given)[1] for given in ids]


def _set_hidden(workspace: Workspace, rows: list[Row], *, is_hidden: bool) -> list[Record]:
    with workspace.locked():
        hidden = set(workspace.hidden_ids())
        changed = {row.entry.id: row for row in rows if (row.entry.id in hidden) != is_hidden}
        if changed:
            workspace.set_hidden_ids(hidden ^ changed.keys())
        if rows:
            # An earlier run may have been cut short between the two writes.
            refresh_rules(workspace)
    return records(workspace, changed.values())
