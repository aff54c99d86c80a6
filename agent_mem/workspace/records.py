"""An entry as programs see it. The names of these fields are a public interface."""

import json
from typing import Any, NamedTuple

from agent_mem.index.rows import Row
from agent_mem.model import times
from agent_mem.model.locations import PRIVATE, is_deleted_branch
from agent_mem.model.reach import GLOBAL_REACH, PRIVATE_REACH
from agent_mem.model.secrets.redact_file import redacted_entry
from agent_mem.model.secrets.redaction import masked


class RefStatus(NamedTuple):
    path: str
    # This is "fresh", "changed" or "missing".
    status: str
    lines: str | None = None
    # Where the code is now, if it has left `path`.
    moved_to: str | None = None


class DatedNote(NamedTuple):
    time: str
    author: str | None
    text: str


class Record(NamedTuple):
    id: str
    kind: str
    title: str
    text: str
    tags: list[str]
    importance: str
    created: str
    updated: str
    author: str | None
    session: str | None
    branch: str
    path: str
    line: int
    state: str
    refs: list[RefStatus]
    notes: list[DatedNote]
    # The fields below are left out of JSON when they are None.
    problem: str | None = None
    resolution: str | None = None
    fields: dict[str, Any] | None = None
    code_branch: str | None = None
    code_commit: str | None = None
    source: str | None = None
    valid_from: str | None = None
    valid_until: str | None = None
    supersedes: str | None = None
    superseded_by: str | None = None
    done: str | None = None
    stale: str | None = None
    # The operations that save or change an entry set these three.
    duplicate: bool | None = None
    similar: list[Any] | None = None
    commit: str | None = None
    # `show` sets these two.
    uses: int | None = None
    history: list[Any] | None = None
    # `export` sets this, and only `import` reads it.
    merge: dict[str, Any] | None = None
    scope: list[str] | None = None
    # `remember` sets this to the live entries that seem to say the opposite of the new one.
    opposites: list[Any] | None = None
    # This is "global" or "private" for an entry of the personal store, to which `path` is then relative.
    personal: str | None = None
    # `forget --local` keeps the entry from this user's agent.
    hidden: bool | None = None
    # After a move to the personal store, this says whether others may still have the text.
    was_shared: bool | None = None


class Hits(list[Record]):
    """One page of results, best first. `total` counts all pages."""

    total = 0
    skip = 0
    query = ""
    # `recall` sets this when a graph has answered.
    facts: list[Any] | None = None


def json_fields(text: str) -> dict[str, Any] | None:
    """Parses a text that is a JSON object. It returns None for any other text."""

    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        fields = json.loads(text, parse_constant=refuse) if text.startswith("{") else None
        # A value that cannot be written as JSON again makes the whole entry plain text.
        json.dumps(fields, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        return None
    return fields if text.count("[") + text.count("{") < 400 or _depth(fields) < 100 else None


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [inner for item in level for inner in (item.values() if isinstance(item, dict) else item)]
    return depth


def _time(moment: int) -> str | None:
    return times.iso(moment) if moment else None


def record_of(row: Row, refs: list[RefStatus]) -> Record:
    """Converts a row to a record. Credentials are masked, since text typed into a file has passed no check."""
    entry = row.entry if row.is_masked else redacted_entry(row.entry, masked)
    refs = [ref._replace(path=masked(ref.path)) for ref in refs]
    return Record(
        id=entry.id,
        kind=entry.kind,
        title=entry.title,
        text=entry.body,
        tags=list(entry.tags),
        importance=entry.importance,
        created=times.iso(entry.created),
        updated=times.iso(entry.updated),
        author=entry.author or None,
        session=entry.session or None,
        branch=masked(row.layer),
        path=masked(row.path),
        line=row.line,
        state="archived" if entry.state == "live" and is_deleted_branch(row.layer) else entry.state,
        refs=refs,
        notes=[DatedNote(times.iso(note.time), note.author or None, note.text) for note in entry.active_notes],
        problem=entry.problem if entry.is_lesson else None,
        resolution=entry.resolution if entry.is_lesson else None,
        fields=json_fields(entry.text),
        code_branch=entry.code_branch or None,
        code_commit=entry.code_commit or None,
        source=entry.source or None,
        valid_from=_time(entry.valid_from),
        valid_until=_time(entry.valid_until),
        supersedes=entry.supersedes or None,
        superseded_by=entry.superseded_by or None,
        done=_time(entry.done),
        stale=entry.stale or None,
        scope=list(entry.scope) or None,
        personal=(PRIVATE_REACH if entry.home.startswith(PRIVATE) else GLOBAL_REACH) if row.is_personal else None,
    )
