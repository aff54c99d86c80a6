"""Finding the format of an import's source."""

import os
from collections.abc import Callable
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.ops.importing import claude_memory, forge, git_notes, gitmemo, jsonl, markdown, share_file
from agent_mem.ops.importing.add_records import taking
from agent_mem.ops.importing.source import Imported, Progress, Source
from agent_mem.store.locate import require_store
from agent_mem.store.recognition import is_store
from agent_mem.workspace.validation import choice
from agent_mem.workspace.workspace import Workspace

__all__ = ["FORMATS", "Imported", "import_file"]


class Format(NamedTuple):
    # Its last argument is `dry_run`.
    take: Callable[[Workspace, Source, bool], Imported]
    recognises: Callable[[Source], bool] = lambda source: False
    # Where it is in a project, for an import that names no source.
    usual_place: str = ""
    makes_store: bool = False


# By the name that `--from` takes. Without that, the first that recognises a source takes it.
FORMATS = {
    "git-notes": Format(taking(git_notes.read), usual_place="."),
    "gitmemo": Format(taking(gitmemo.read), gitmemo.recognises, ".mem"),
    "claude": Format(taking(claude_memory.read), claude_memory.recognises),
    "memory-keeper": Format(taking(claude_memory.read)),
    "forge": Format(taking(forge.read), forge.recognises, ".forge/memory/notes.jsonl"),
    "markdown": Format(taking(markdown.read), markdown.recognises),
    "share": Format(share_file.take, share_file.recognises, makes_store=True),
    "jsonl": Format(jsonl.take, lambda source: True),
}


def import_file(
    workspace: Workspace,
    source: str | os.PathLike[str] | None = None,
    *,
    format: str | None = None,
    skip_bad: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Imported:
    """Merge a file or a folder into the store: amem's own, another memory tool's, or any Markdown."""
    name = choice("format", format, list(FORMATS)) if format else ""
    if source is None:
        if not name or not FORMATS[name].usual_place:
            raise AmemError("There is nothing to import.", "Name a file or a folder.")
        source = os.path.join(workspace.store.project, FORMATS[name].usual_place)
    path = os.path.join(workspace.folder, source)
    if not os.fspath(source) or not os.path.exists(path):
        raise AmemError(f"File not found: {os.fspath(source)}", "Give the path of a local file or folder.")
    given = Source(path, progress, skips_bad=skip_bad)
    name = name or next(name for name, row in FORMATS.items() if row.recognises(given))
    if not FORMATS[name].makes_store and not is_store(workspace.store.root):
        require_store(workspace.folder)
    return FORMATS[name].take(workspace, given, dry_run)._replace(format=name, skipped=given.report())
