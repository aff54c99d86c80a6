"""The pieces that text views share."""

import time

from agent_mem.model import times
from agent_mem.model.text.truncate import shortened
from agent_mem.workspace.records import Record


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number} {singular if number == 1 else plural or singular + 's'}"


def entry_count(number: int) -> str:
    return counted(number, "entry", "entries")


def age(iso: str) -> str:
    return times.age(times.from_iso(iso), time.time_ns() // 10**6)


def wording(record: Record) -> str:
    titled = record.title and record.problem is None and record.kind != "prose"
    return f"{record.title}: {record.text}".removesuffix(": ") if titled else record.text


def cautions(record: Record) -> list[str]:
    """Why a reader should not take it at its word."""
    found = [record.state] if record.state != "live" else []
    if record.superseded_by and record.state == "superseded":
        found = [f"superseded by {record.superseded_by}"]
    found += ["stale"] * bool(record.stale) + ["done"] * bool(record.done)
    return found + [f"code {ref.status}: {shortened(ref.path, 80)}" for ref in record.refs if ref.status != "fresh"][:2]


def label(record: Record, *details: str) -> str:
    """Such as `[k3f9x2ab 3d, stale]`."""
    return "[" + ", ".join((f"{record.id} {age(record.created)}", *details, *cautions(record))) + "]"


def origin(record: Record) -> list[str]:
    """Who recorded it, and whether its code is as it was then."""
    is_fresh = bool(record.refs) and all(ref.status == "fresh" for ref in record.refs)
    return [f"by {shortened(record.author or '', 40)}"] * bool(record.author) + ["code fresh"] * is_fresh


def entry_line(record: Record, width: int = 160, *, with_origin: bool = False) -> str:
    return f"- {shortened(wording(record), width)} {label(record, *origin(record) * with_origin)}"


def short_commit(commit: str | None) -> str:
    return (commit or "")[:7]
