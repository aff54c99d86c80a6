"""Converts results to JSON."""

import json
from typing import Any

from agent_mem.workspace.records import Hits


def to_data(value: object) -> Any:
    """Converts a result to plain dicts and lists. A named tuple's optional fields are left out if they are None."""
    if isinstance(value, Hits):
        facts = {} if value.facts is None else {"facts": to_data(value.facts)}
        return {"results": [to_data(record) for record in value], "total": value.total, **facts}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        optional = getattr(value, "_field_defaults", ())
        fields = value._asdict().items()
        return {name: to_data(item) for name, item in fields if item is not None or name not in optional}
    if isinstance(value, list | tuple):
        return [to_data(item) for item in value]
    if isinstance(value, dict):
        return {name: to_data(item) for name, item in value.items()}
    return value


def to_json(value: object) -> str:
    return json.dumps(to_data(value), ensure_ascii=False)
