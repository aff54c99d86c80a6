"""Reading an import's source, and recording what it brought."""

import os
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import decode, plain
from agent_mem.ops.change import changing
from agent_mem.ops.importing.arrivals import take_in
from agent_mem.ops.importing.jsonl import read_lines
from agent_mem.ops.workspace import Workspace


class Imported(NamedTuple):
    source: str
    added: int
    updated: int
    unchanged: int
    dry_run: bool
    commit: str | None


def import_file(workspace: Workspace, source: str | os.PathLike[str], *, dry_run: bool = False) -> Imported:
    """Merge a file of JSON Lines into the store."""
    path = os.path.join(workspace.folder, source)
    name = os.path.basename(path)
    if not os.path.exists(path):
        raise AmemError(f"File not found: {os.fspath(source)}", "Give the path of a local file.")
    limits.check_size(name, os.path.getsize(path), limits.IMPORT_BYTES)
    with open(path, "rb") as file:
        data = file.read(limits.IMPORT_BYTES + 1)
    limits.check_size(name, len(data), limits.IMPORT_BYTES)
    arrivals = list(read_lines(workspace, plain(decode(data, name)), name))
    with changing(workspace, "import", dry_run=dry_run) as change:
        counts = take_in(change, arrivals)
        change.subject = f"import: {counts['added']} entries from {name}"
    return Imported(name, counts["added"], counts["updated"], counts["unchanged"], dry_run, change.commit or None)
