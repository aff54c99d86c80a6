"""git-notes-memory: for each branch, one JSON object from id to record, in a note under `refs/notes/mem-BRANCH`."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model import times
from agent_mem.model.branch_names import name_for_code_branch
from agent_mem.model.encoding import decode, plain
from agent_mem.model.entry import KINDS
from agent_mem.model.locations import MAIN
from agent_mem.ops.importing.add_records import Found
from agent_mem.ops.importing.source import Source, json_object, printable
from agent_mem.store.checkout import find_checkout
from agent_mem.workspace.workspace import Workspace

_REFS = "refs/notes/mem-"


def read(workspace: Workspace, source: Source) -> Iterator[Found]:
    from agent_mem.store.project.other_repositories import read_notes

    if not (checkout := find_checkout(source.path)):
        raise AmemError(f"{source.name} is not in a git repository.", "Name the folder of the one with the notes.")
    if not (notes := read_notes(checkout.root, _REFS)):
        raise AmemError(
            f"{source.name} has no notes under {_REFS}*.",
            "A clone gets them with: git fetch origin 'refs/notes/*:refs/notes/*'",
        )
    trunks = {_REFS + ref.removeprefix("refs/heads/").replace("/", "-") for ref in checkout.default_refs()}
    # Main's first, since each branch starts as a copy of them.
    on_main: dict[str, Found] = {}
    for note in sorted(notes, key=lambda note: (note.ref not in trunks, note.ref)):
        ref, text, records = printable(note.ref), "", {}
        with source.skipping(ref, 1):
            text = plain(decode(note.data, "It"))
            records = json_object(text)
        branch = MAIN if note.ref in trunks else _branch_name(ref.removeprefix(_REFS), records)
        for (key, record), line in zip(records.items(), _lines_of(text, records), strict=True):
            label = f"Record {key[:40]}: "
            with source.skipping(ref, line, label):
                found = _found(ref, line, key, record, branch, note.zone)._replace(label=label)
                if not (key in on_main and _adds_nothing(found, on_main[key])):
                    yield found
                if branch == MAIN:
                    on_main.setdefault(key, found)


def _lines_of(text: str, records: dict[str, Any]) -> Iterator[int]:
    line, at = 1, 0
    for key in records:
        if at >= 0 and (found := text.find(f'"{key}"', at)) >= 0:
            line, at = line + text.count("\n", at, found), found
        else:
            at = -1
        yield line


def _branch_name(in_ref: str, records: dict[str, Any]) -> str:
    """The ref has a dash for each slash, and the records have the real name."""
    named = (record.get("b") for record in records.values() if isinstance(record, dict))
    real = (name for name in named if isinstance(name, str) and name.replace("/", "-") == in_ref)
    return name_for_code_branch(next(real, in_ref))


def _found(ref: str, line: int, key: str, record: object, branch: str, zone: int) -> Found:
    if not isinstance(record, dict) or not isinstance(record.get("d"), str | dict):
        raise AmemError('It has no content ("d").')
    events = record.get("ev") or []
    if not isinstance(events, list) or not all(isinstance(event, dict) for event in events):
        raise AmemError('"ev" must be a list of objects.')
    kind, tags = str(record.get("t") or "").strip().lower(), record.get("g") or []
    fields = {
        "text": record["d"],
        "kind": kind if kind in KINDS else None,
        "tags": [*tags, kind] if kind not in KINDS and isinstance(tags, list) else tags,
        "importance": record.get("i"),
        "code_branch": record.get("b"),
        "created": _utc(record.get("c"), zone),
        "notes": [{"text": event["n"], "time": _utc(event.get("t"), zone)} for event in events if event.get("n")],
        "source": f"git-notes:{ref.removeprefix('refs/notes/')}",
    }
    revised = _utc(record.get("u"), zone)
    return Found(ref, line, fields, f"git-notes {key}", branch, times.from_iso(revised) if revised else 0)


def _utc(written: object, zone: int) -> str:
    """The tool writes local time. The note's commit says in which zone, and says the same on every machine."""
    if not written:
        return ""
    with suppress(ValueError):
        is_local = not datetime.fromisoformat(str(written)).tzinfo
        return times.iso(times.from_iso(str(written)) - 1000 * zone * is_local)
    raise AmemError(f'"{str(written)[:60]}" is not a date.')


def _adds_nothing(copy: Found, original: Found) -> bool:
    noted = [note["text"] for note in original.fields["notes"]]
    is_same = all(copy.fields[name] == original.fields[name] for name in ("text", "kind", "tags", "importance"))
    return (is_same or copy.revised <= original.revised) and all(note["text"] in noted for note in copy.fields["notes"])
