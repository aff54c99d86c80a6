"""Shortens entries and lists, for reports that must stay small."""

import json
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from agent_mem.index.rows import Row
from agent_mem.model import times
from agent_mem.model.text.truncate import shortened
from agent_mem.workspace.records import Record, record_of

Shown = TypeVar("Shown")


class Brief(NamedTuple):
    """An entry in short form."""

    id: str
    kind: str
    day: str
    text: str
    # These are warnings such as "stale" or "code changed: src/auth.py".
    cautions: list[str] | None = None
    scope: list[str] | None = None


class Listing(NamedTuple, Generic[Shown]):
    """The first items of a list, and the length of the whole list."""

    shown: list[Shown]
    total: int


def brief_of(source: Row | Record, width: int = 200) -> Brief:
    """Returns the short form of an entry, with its text cut to `width`."""
    record = record_of(source, []) if isinstance(source, Row) else source
    cautions = [] if record.state == "live" else [record.state]
    if record.stale:
        cautions.append("stale")
    if record.done:
        cautions.append("done")
    cautions += [f"code {ref.status}: {shortened(ref.path, 80)}" for ref in record.refs if ref.status != "fresh"][:2]
    text = f"{record.title}: {record.text}" if record.title and record.problem is None else record.text
    day = times.day(times.from_iso(record.created))
    return Brief(record.id, record.kind, day, shortened(text, width), cautions or None, record.scope)


class Budget:
    """A number of bytes to divide among lists. Items are measured as JSON, which is longer than the text view."""

    def __init__(self, size: int) -> None:
        self.left = size

    def take(self, items: Iterable[Shown], total: int, share: float) -> Listing[Shown]:
        """Returns the first items that fit in the fraction `share` of the remaining bytes, and deducts their size."""
        room = int(self.left * share)
        shown = []
        for item in items:
            size = _json_size(item) + len(", ")
            if size > room:
                break
            shown.append(item)
            room -= size
            self.left -= size
        return Listing(shown, total)


def _json_size(value: object) -> int:
    if hasattr(value, "_asdict"):
        return sum(len(f'"{key}": , ') + _json_size(item) for key, item in value._asdict().items() if item is not None)
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
