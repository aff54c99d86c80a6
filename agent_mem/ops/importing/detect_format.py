"""The entry point of `import`: detects the format of the source and runs that format's importer."""

import os
from collections.abc import Callable
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.ops.importing import (
    claude_memory,
    forge,
    git_notes,
    gitmemo,
    jsonl,
    markdown,
    mcp_memory,
    mulch,
    own_bullets,
    share_file,
)
from agent_mem.ops.importing.add_records import importer_for
from agent_mem.ops.importing.source import Imported, Progress, Source
from agent_mem.store.locate import require_store
from agent_mem.store.recognition import is_store
from agent_mem.workspace.validation import choice
from agent_mem.workspace.workspace import Workspace

__all__ = ["FORMATS", "Imported", "import_file"]


class Format(NamedTuple):
    # This function does the import. Its last argument is `dry_run`.
    run: Callable[[Workspace, Source, bool], Imported]
    recognises: Callable[[Source], bool] = lambda source: False
    # This path in the project is imported if the user names no source.
    default_path: str = ""
    # If this is true, the import creates the store when there is none.
    makes_store: bool = False


# The keys are the values of `--from`. Without that flag, the first format that recognises the source is used.
FORMATS = {
    "git-notes": Format(importer_for(git_notes.read), default_path="."),
    "gitmemo": Format(importer_for(gitmemo.read), gitmemo.recognises, ".mem"),
    "mulch": Format(importer_for(mulch.read), mulch.recognises, ".mulch"),
    "mcp-memory": Format(importer_for(mcp_memory.read), mcp_memory.recognises),
    "claude": Format(importer_for(claude_memory.read), claude_memory.recognises),
    "memory-keeper": Format(importer_for(claude_memory.read)),
    "forge": Format(importer_for(forge.read), forge.recognises, ".forge/memory/notes.jsonl"),
    "markdown": Format(importer_for(markdown.read), markdown.recognises),
    "share": Format(share_file.import_share_file, share_file.recognises, makes_store=True),
    "jsonl": Format(jsonl.import_jsonl, lambda source: True),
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
    """Merges a file or a folder into the store: an amem export, another memory tool's data, or any Markdown."""
    name = choice("format", format, list(FORMATS)) if format else ""
    if source is None:
        if not name or not FORMATS[name].default_path:
            raise AmemError("There is nothing to import.", "Name a file or a folder.")
        source = os.path.join(workspace.store.project, FORMATS[name].default_path)
    path = os.path.join(workspace.folder, source)
    if not os.fspath(source) or not os.path.exists(path):
        raise AmemError(f"File not found: {os.fspath(source)}", "Give the path of a local file or folder.")
    opened = Source(path, progress, skips_bad=skip_bad)
    is_markdown = name in ("", "markdown") and markdown.recognises(opened)
    if is_markdown and is_store(workspace.store.root) and own_bullets.is_in_store(workspace, opened):
        result = own_bullets.import_own_bullets(workspace, opened, dry_run)
        return result._replace(format="markdown", skipped=opened.sorted_skips())
    name = name or next(name for name, candidate in FORMATS.items() if candidate.recognises(opened))
    if not FORMATS[name].makes_store and not is_store(workspace.store.root):
        # This raises the usual error for a missing store.
        require_store(workspace.folder)
    result = FORMATS[name].run(workspace, opened, dry_run)
    return result._replace(format=name, skipped=opened.sorted_skips(), unread=opened.unread())
