"""Reads the file of the MCP reference memory server, which has an entity or a relation on each line."""

import os
from collections.abc import Iterator
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model import times
from agent_mem.ops.importing.add_records import ForeignRecord
from agent_mem.ops.importing.markdown import is_markdown
from agent_mem.ops.importing.source import Source, first_object
from agent_mem.workspace.validation import can_be_tag
from agent_mem.workspace.workspace import Workspace

_MAX_TAG_LENGTH = 50


def recognises(source: Source) -> bool:
    if source.is_folder or is_markdown(source.path):
        return False
    first = first_object(source.text)
    return first.keys() >= {"name", "observations"} or first.keys() >= {"from", "to", "relationtype"}


def read(workspace: Workspace, source: Source) -> Iterator[ForeignRecord]:
    # The server records no dates.
    common = {"created": times.iso(int(os.path.getmtime(source.path)) * 1000), "source": f"mcp-memory:{source.name}"}
    for line, record in source.json_objects(source.name, source.text):
        with source.skip_on_error(source.name, line):
            for fields in _entries({name.lower(): value for name, value in record.items()}):
                yield ForeignRecord(source.name, line, common | fields)


def _entries(record: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the fields of an entry for the relation, or for each observation. The entity's name is its title."""
    match record:
        case {"from": str(name), "relationtype": str(relation), "to": str(other)}:
            return [
                {
                    "title": name,
                    "text": f"{name} {relation.replace('_', ' ')} {other}",
                    "kind": "info",
                    "tags": _tags(name, other),
                }
            ]
        case {"name": str(name)} if isinstance(observations := record.get("observations") or [], list):
            kind = str(record.get("entitytype") or "").strip()
            texts = [text for text in observations if str(text).strip()] or [f"Type: {kind or 'unknown'}"]
            return [{"title": name, "text": text, "tags": _tags(name, kind.lower())} for text in texts]
    raise AmemError("It is neither an entity with observations nor a relation.")


def _tags(*names: str) -> list[str]:
    """A tag makes the entity a topic, which `amem entity` lists. A name that cannot be a tag is only in the text."""
    tags = (" ".join(name.replace(",", " ").split()) for name in names)
    return [tag for tag in tags if 0 < len(tag) <= _MAX_TAG_LENGTH and can_be_tag(tag)]
