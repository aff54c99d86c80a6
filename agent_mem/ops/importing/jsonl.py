"""Imports amem's own JSON Lines. One bad line rejects the whole file, unless the user asks to skip such lines."""

from agent_mem.errors import AmemError
from agent_mem.ops.importing.add_entries import IncomingEntry, add_entries
from agent_mem.ops.importing.apply import apply_import
from agent_mem.ops.importing.fields import entry_from_fields, layer_from_fields
from agent_mem.ops.importing.source import Imported, Source
from agent_mem.workspace.validation import one_line
from agent_mem.workspace.workspace import Workspace

_FORMAT_HINT = 'Each line is one JSON object, such as {"text": "..."}.'


def import_jsonl(workspace: Workspace, source: Source, dry_run: bool) -> Imported:
    incoming = _read(workspace, source)
    if source.skipped and not incoming:
        raise source.rejection(f"{_FORMAT_HINT} If it is another format, name that with --from.")
    if source.skipped and not source.skips_bad:
        raise source.rejection(f"Mend those lines, or import the rest with --skip-bad. {_FORMAT_HINT}")
    return apply_import(
        workspace, source, lambda change: add_entries(change, source.with_progress(incoming)), dry_run=dry_run
    )


def _read(workspace: Workspace, source: Source) -> list[IncomingEntry]:
    text = source.text.strip()
    if text.startswith("[") and text.endswith("]"):
        raise AmemError(
            f"Nothing was imported from {source.name}: it is a JSON array, not JSON Lines.",
            "Put one object on each line, as `jq -c '.[]'` does.",
        )
    incoming, default_source = [], one_line(workspace, f"jsonl:{source.name}", "source")
    for line, fields in source.with_progress(list(source.json_objects(source.name, source.text))):
        with source.skip_on_error(source.name, line):
            layer, entry = layer_from_fields(workspace, fields), entry_from_fields(workspace, fields)
            # A line with a "path" was written by `export`. It must be imported unchanged, so it gets no default source.
            incoming.append(IncomingEntry(layer, entry, "" if "path" in fields else default_source))
    return incoming
