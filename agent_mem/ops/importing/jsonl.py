"""amem's own JSON Lines. One bad line refuses the whole file."""

import json
from collections.abc import Iterator
from io import StringIO

from agent_mem.errors import AmemError
from agent_mem.ops.importing.arrivals import Arrival
from agent_mem.ops.importing.fields import entry_from_fields, layer_from_fields
from agent_mem.ops.importing.source import Imported, Source, import_entries
from agent_mem.ops.workspace import Workspace

_FAULTS_LISTED = 10


def take(workspace: Workspace, source: Source, dry_run: bool) -> Imported:
    return import_entries(workspace, source.name, read_lines(workspace, source.text, source.name), dry_run)


def read_lines(workspace: Workspace, text: str, name: str) -> Iterator[Arrival]:
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        raise AmemError(
            f"Nothing was imported from {name}: it is a JSON array, not JSON Lines.",
            "Put one object on each line, as `jq -c '.[]'` does.",
        )
    faults: list[str] = []
    for number, line in enumerate(StringIO(text, newline=None), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            if not isinstance(fields, dict):
                raise AmemError("Not a JSON object.")
            yield Arrival(layer_from_fields(workspace, fields), entry_from_fields(workspace, fields))
        except AmemError as error:
            faults.append(f"line {number}: {error}")
        except (ValueError, RecursionError) as error:
            faults.append(f"line {number}: Not JSON ({getattr(error, 'msg', 'nested too deeply')}).")
        if len(faults) == _FAULTS_LISTED:
            break
    if faults:
        raise AmemError(
            f"Nothing was imported from {name}:\n  " + "\n  ".join(faults),
            'Mend those lines. Each is one JSON object, such as {"text": "..."}.',
        )
