"""Reading an import's source, and finding its format."""

import os
from collections.abc import Callable
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import decode, plain
from agent_mem.ops.importing import jsonl, share_file
from agent_mem.ops.importing.source import Imported, Source
from agent_mem.ops.workspace import Workspace
from agent_mem.store.locate import require_store

__all__ = ["Imported", "import_file"]


class Format(NamedTuple):
    recognises: Callable[[Source], bool]
    # Its last argument is `dry_run`.
    take: Callable[[Workspace, Source, bool], Imported]
    makes_store: bool = False


# The first that recognises a file takes it.
FORMATS = (
    Format(share_file.recognises, share_file.take, makes_store=True),
    Format(lambda source: True, jsonl.take),
)


def import_file(workspace: Workspace, source: str | os.PathLike[str], *, dry_run: bool = False) -> Imported:
    """Merge a share file or a file of JSON Lines into the store."""
    given = _read(workspace, source)
    found = next(row for row in FORMATS if row.recognises(given))
    if not found.makes_store and not os.path.isdir(workspace.store.root):
        require_store(workspace.folder)
    return found.take(workspace, given, dry_run)


def _read(workspace: Workspace, source: str | os.PathLike[str]) -> Source:
    path = os.path.join(workspace.folder, source)
    name = os.path.basename(path)
    if not os.path.exists(path):
        raise AmemError(f"File not found: {os.fspath(source)}", "Give the path of a local file.")
    limits.check_size(name, os.path.getsize(path), limits.IMPORT_BYTES)
    with open(path, "rb") as file:
        data = file.read(limits.IMPORT_BYTES + 1)
    limits.check_size(name, len(data), limits.IMPORT_BYTES)
    return Source(name, plain(decode(data, name)))
