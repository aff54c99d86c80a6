"""Reads Forge's `.forge/memory/notes.jsonl`, which has `id`, `note`, `timestamp` and `tags` on each line."""

import os
from collections.abc import Iterator
from contextlib import suppress

from agent_mem.errors import AmemError
from agent_mem.model import times
from agent_mem.ops.importing.add_records import ForeignRecord
from agent_mem.ops.importing.source import Source, json_object
from agent_mem.workspace.workspace import Workspace

_FILE = "notes.jsonl"
_UNIQUE_ID_LENGTH = 8


def recognises(source: Source) -> bool:
    """Whether the source is a file of Forge notes, or a folder that contains one."""
    if source.is_folder:
        places = (os.path.join(source.path, inside, _FILE) for inside in ("", "memory"))
        return any(os.path.isfile(path) and source.contains(path) and recognises(Source(path)) for path in places)
    for line in source.text[:1_000_000].split("\n", 50)[:50]:
        with suppress(AmemError):
            if text_fields := json_object(line).keys() & {"note", "text", "title", "problem"}:
                return text_fields == {"note"}
    return False


def read(workspace: Workspace, source: Source) -> Iterator[ForeignRecord]:
    for path, text in source.read_files(lambda path: os.path.basename(path) == _FILE):
        file = source.display_name(path)
        first_notes: dict[str, str] = {}
        for line, record in source.json_objects(file, text):
            if not isinstance(record.get("note"), str):
                source.skip(file, line, 'It has no "note" that is a string.')
                continue
            fields = {
                "text": record["note"],
                "created": _as_date(record.get("timestamp")),
                "tags": record.get("tags"),
                "source": f"forge:{os.path.basename(file)}",
            }
            # A hand-written id can be as short as "1", and other files will use it too. So an id identifies a note
            # only if it is long enough, and no earlier line used it for a different note.
            key = str(record.get("id") or "")
            is_unique = len(key) >= _UNIQUE_ID_LENGTH and first_notes.setdefault(key, record["note"]) == record["note"]
            yield ForeignRecord(file, line, fields, f"forge {key}" if is_unique else "")


def _as_date(timestamp: object) -> str:
    """Returns the timestamp as a date string. A number is read as seconds or milliseconds since 1970."""
    if isinstance(timestamp, int | float) and 10**8 < timestamp < 10**13:
        return times.iso(int(timestamp if timestamp > 10**11 else timestamp * 1000))
    return "" if timestamp is None else str(timestamp)[:100]
