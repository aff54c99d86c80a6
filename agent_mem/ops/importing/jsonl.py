"""amem's own JSON Lines. One bad line refuses the whole file, unless the user asks to skip such lines."""

from agent_mem.errors import AmemError
from agent_mem.ops.importing.add_entries import Arrival, take_in
from agent_mem.ops.importing.fields import entry_from_fields, layer_from_fields
from agent_mem.ops.importing.source import Imported, Source
from agent_mem.workspace.transaction import changing
from agent_mem.workspace.validation import one_line
from agent_mem.workspace.workspace import Workspace

_SHAPE = 'Each line is one JSON object, such as {"text": "..."}.'


def take(workspace: Workspace, source: Source, dry_run: bool) -> Imported:
    arrivals = _read(workspace, source)
    if source.skipped and not arrivals:
        raise source.refusal(f"{_SHAPE} If it is another format, name that with --from.")
    if source.skipped and not source.skips_bad:
        raise source.refusal(f"Mend those lines, or import the rest with --skip-bad. {_SHAPE}")
    with changing(workspace, "import", dry_run=dry_run) as change:
        counts = take_in(change, source.counting(arrivals))
        change.subject = f"import: {counts['added']} entries from {source.name}"
    return Imported(
        source.name, counts["added"], counts["updated"], counts["unchanged"], dry_run, change.commit or None
    )


def _read(workspace: Workspace, source: Source) -> list[Arrival]:
    text = source.text.strip()
    if text.startswith("[") and text.endswith("]"):
        raise AmemError(
            f"Nothing was imported from {source.name}: it is a JSON array, not JSON Lines.",
            "Put one object on each line, as `jq -c '.[]'` does.",
        )
    arrivals, label = [], one_line(workspace, f"jsonl:{source.name}", "source")
    for line, fields in source.counting(list(source.objects(source.name, source.text))):
        with source.skipping(source.name, line):
            layer, entry = layer_from_fields(workspace, fields), entry_from_fields(workspace, fields)
            # What `export` wrote has a path, and must arrive just as it left.
            arrivals.append(Arrival(layer, entry, "" if "path" in fields else label))
    return arrivals
