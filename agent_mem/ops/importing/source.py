"""What a format of `import` is given, and what it gives back."""

from collections.abc import Iterable
from typing import NamedTuple

from agent_mem.ops.change import changing
from agent_mem.ops.importing.arrivals import Arrival, take_in
from agent_mem.ops.workspace import Workspace


class Source(NamedTuple):
    name: str
    # With no BOM, and LF for CRLF.
    text: str


class Imported(NamedTuple):
    source: str
    added: int
    updated: int
    unchanged: int
    dry_run: bool
    commit: str | None
    # Only from a format that brings whole files.
    files_written: int | None = None
    files_skipped: int | None = None
    overlaps: list[str] | None = None


def import_entries(workspace: Workspace, name: str, arrivals: Iterable[Arrival], dry_run: bool) -> Imported:
    """All that a format of plain entries has left to do once it has read them."""
    arrivals = list(arrivals)
    with changing(workspace, "import", dry_run=dry_run) as change:
        counts = take_in(change, arrivals)
        change.subject = f"import: {counts['added']} entries from {name}"
    return Imported(name, counts["added"], counts["updated"], counts["unchanged"], dry_run, change.commit or None)
