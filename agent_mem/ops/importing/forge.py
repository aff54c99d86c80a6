"""Forge: `.forge/memory/notes.jsonl`, with `id`, `note`, `timestamp` and `tags` on each line."""

import os
from collections.abc import Iterator
from contextlib import suppress

from agent_mem.errors import AmemError
from agent_mem.ops.importing.foreign import Found
from agent_mem.ops.importing.source import Source, json_object
from agent_mem.ops.workspace import Workspace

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
        file = source.name_of(path)
        for line, record in source.objects(file, text):
            if not isinstance(record.get("note"), str):
                source.skip(file, line, 'It has no "note" that is a string.')
                continue
            fields = {
                "text": record["note"],
                "created": record.get("timestamp"),
                "tags": record.get("tags"),
                "source": f"forge:{os.path.basename(file)}",
            }
            # An id made by hand may be as short as "1", which another file will have too.
            key = str(record.get("id") or "")
            yield Found(file, line, fields, f"forge {key}" if len(key) >= _UNIQUE_ID_LENGTH else "")
