"""Forge: `.forge/memory/notes.jsonl`, with `id`, `note`, `timestamp` and `tags` on each line."""

import os
from collections.abc import Iterator
from contextlib import suppress

from agent_mem.errors import AmemError
from agent_mem.model import times
from agent_mem.ops.importing.add_records import Found
from agent_mem.ops.importing.source import Source, json_object
from agent_mem.workspace.workspace import Workspace

_FILE = "notes.jsonl"
_UNIQUE_ID_LENGTH = 8


def recognises(source: Source) -> bool:
    if source.is_folder:
        places = (os.path.join(source.path, inside, _FILE) for inside in ("", "memory"))
        return any(os.path.isfile(path) and source.holds(path) and recognises(Source(path)) for path in places)
    for line in source.text[:1_000_000].split("\n", 50)[:50]:
        with suppress(AmemError):
            if shown := json_object(line).keys() & {"note", "text", "title", "problem"}:
                return shown == {"note"}
    return False


def read(workspace: Workspace, source: Source) -> Iterator[Found]:
    for path, text in source.texts(lambda path: os.path.basename(path) == _FILE):
        file, first_notes = source.name_of(path), dict[str, str]()
        for line, record in source.objects(file, text):
            if not isinstance(record.get("note"), str):
                source.skip(file, line, 'It has no "note" that is a string.')
                continue
            fields = {
                "text": record["note"],
                "created": _as_date(record.get("timestamp")),
                "tags": record.get("tags"),
                "source": f"forge:{os.path.basename(file)}",
            }
            # An id made by hand may be as short as "1", which another file will have too.
            key = str(record.get("id") or "")
            is_unique = len(key) >= _UNIQUE_ID_LENGTH and first_notes.setdefault(key, record["note"]) == record["note"]
            yield Found(file, line, fields, f"forge {key}" if is_unique else "")


def _as_date(timestamp: object) -> str:
    """A number counts seconds or milliseconds since 1970."""
    if isinstance(timestamp, int | float) and 10**8 < timestamp < 10**13:
        return times.iso(int(timestamp if timestamp > 10**11 else timestamp * 1000))
    return "" if timestamp is None else str(timestamp)[:100]
