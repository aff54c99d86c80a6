"""Applies an import of entries as one change, and reports what it did."""

from collections import Counter
from collections.abc import Callable

from agent_mem.ops.importing.source import Imported, Source
from agent_mem.workspace.transaction import Change, changing
from agent_mem.workspace.workspace import Workspace


def apply_import(
    workspace: Workspace, source: Source, add: Callable[[Change], Counter[str]], *, dry_run: bool
) -> Imported:
    """Opens a change, calls `add` to put the entries in it, and commits it.

    `add` returns how many entries were "added", "updated", "unchanged" and "retired".
    """
    with changing(workspace, "import", dry_run=dry_run) as change:
        counts = add(change)
        change.subject = f"import: {counts['added']} entries from {source.name}"
    return Imported(
        source.name, counts["added"], counts["updated"], counts["unchanged"], dry_run, change.commit or None
    )._replace(retired=counts["retired"])
