"""Imports amem's own JSON Lines. One bad line rejects the whole file, unless the user asks to skip such lines."""

from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model.ids import is_id
from agent_mem.model.secrets.redaction import masked
from agent_mem.ops.importing.add_entries import IncomingEntry, add_entries
from agent_mem.ops.importing.apply import apply_import
from agent_mem.ops.importing.fields import entry_from_fields, layer_from_fields
from agent_mem.ops.importing.source import Imported, Source, printable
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


def _is_another_tools(fields: dict[str, Any]) -> bool:
    """Whether amem cannot read the record for lack of a text, or for an id that it would never have written."""
    if fields.keys().isdisjoint(("text", "title", "problem", "resolution")):
        return bool(fields.keys() - {"id"})
    return bool(fields.get("id")) and not is_id(str(fields["id"]))


def _read(workspace: Workspace, source: Source) -> list[IncomingEntry]:
    text = source.text.strip()
    if text.startswith("[") and text.endswith("]"):
        raise AmemError(
            f"Nothing was imported from {source.name}: it is a JSON array, not JSON Lines.",
            "Put one object on each line, as `jq -c '.[]'` does.",
        )
    incoming, default_source = [], one_line(workspace, f"jsonl:{source.name}", "source")
    records = list(source.json_objects(source.name, source.text))
    foreign = [fields for _, fields in records if _is_another_tools(fields)]
    if len(foreign) == len(records) > 0 or (2 * len(foreign) > len(records) and not source.skips_bad):
        keys = masked(printable(", ".join(key[:30] for key in list(foreign[0])[:12])))
        raise AmemError(
            f"Nothing was imported from {source.name}: it is JSON Lines of a tool that amem does not know ({keys}).",
            f"""Convert it first, as in `jq -c '{{text: .FIELD}}'`. {_FORMAT_HINT}""",
        )
    for line, fields in source.with_progress(records):
        with source.skip_on_error(source.name, line):
            layer, entry = layer_from_fields(workspace, fields), entry_from_fields(workspace, fields)
            # A line with a "path" was written by `export`. It must be imported unchanged, so it gets no default source.
            incoming.append(IncomingEntry(layer, entry, "" if "path" in fields else default_source))
    return incoming
