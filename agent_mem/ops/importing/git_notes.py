"""Reads the notes of git-notes-memory.

Each branch has one git note under `refs/notes/mem-BRANCH`. The note is a JSON object that maps ids to records.
"""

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
from agent_mem.ops.importing.add_records import ForeignRecord
from agent_mem.ops.importing.source import Source, json_object, printable
from agent_mem.store.checkout import find_checkout
from agent_mem.workspace.workspace import Workspace

_REF_PREFIX = "refs/notes/mem-"


def read(workspace: Workspace, source: Source) -> Iterator[ForeignRecord]:
    from agent_mem.store.project.other_repositories import read_notes

    if not (checkout := find_checkout(source.path)):
        raise AmemError(f"{source.name} is not in a git repository.", "Name the folder of the one with the notes.")
    if not (notes := read_notes(checkout.root, _REF_PREFIX)):
        raise AmemError(
            f"{source.name} has no notes under {_REF_PREFIX}*.",
            "A clone gets them with: git fetch origin 'refs/notes/*:refs/notes/*'",
        )
    main_refs = {_REF_PREFIX + ref.removeprefix("refs/heads/").replace("/", "-") for ref in checkout.default_refs()}
    on_main: dict[str, ForeignRecord] = {}
    # Main's notes are read first, because each branch starts with a copy of them, which must not be imported again.
    for note in sorted(notes, key=lambda note: (note.ref not in main_refs, note.ref)):
        ref, text, records = printable(note.ref), "", {}
        with source.skip_on_error(ref, 1):
            text = plain(decode(note.data, "It"))
            records = json_object(text)
        branch = MAIN if note.ref in main_refs else _branch_name(ref.removeprefix(_REF_PREFIX), records)
        for (key, record), line in zip(records.items(), _line_numbers(text, records), strict=True):
            label = f"Record {key[:40]}: "
            with source.skip_on_error(ref, line, label):
                parsed = _parse_record(ref, line, key, record, branch, note.zone)._replace(label=label)
                if not (key in on_main and _adds_nothing(parsed, on_main[key])):
                    yield parsed
                if branch == MAIN:
                    on_main.setdefault(key, parsed)


def _line_numbers(text: str, records: dict[str, Any]) -> Iterator[int]:
    """Yields the line number of each record's key. Once a key is not found, the last number is repeated."""
    line, offset = 1, 0
    for key in records:
        if offset >= 0 and (key_offset := text.find(f'"{key}"', offset)) >= 0:
            line += text.count("\n", offset, key_offset)
            offset = key_offset
        else:
            offset = -1
        yield line


def _branch_name(name_in_ref: str, records: dict[str, Any]) -> str:
    """Returns the memory branch for a ref.

    The ref's name has a dash in place of each slash, so the real name is looked up in the records.
    """
    names = (record.get("b") for record in records.values() if isinstance(record, dict))
    matching = (name for name in names if isinstance(name, str) and name.replace("/", "-") == name_in_ref)
    return name_for_code_branch(next(matching, name_in_ref))


def _parse_record(ref: str, line: int, key: str, record: object, branch: str, zone: int) -> ForeignRecord:
    """Validates one record, and maps the tool's short keys to amem's field names."""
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
    return ForeignRecord(ref, line, fields, f"git-notes {key}", branch, times.from_iso(revised) if revised else 0)


def _utc(written: object, zone: int) -> str:
    """Converts one of the tool's timestamps to UTC.

    The tool writes local time. `zone` comes from the note's commit, so the result is the same on every machine.
    """
    if not written:
        return ""
    with suppress(ValueError):
        offset_seconds = 0 if datetime.fromisoformat(str(written)).tzinfo else zone
        return times.iso(times.from_iso(str(written)) - 1000 * offset_seconds)
    raise AmemError(f'"{str(written)[:60]}" is not a date.')


def _adds_nothing(copy: ForeignRecord, original: ForeignRecord) -> bool:
    """Whether a branch's copy of a record has no newer change and no note that the original lacks."""
    original_notes = [note["text"] for note in original.fields["notes"]]
    is_same = all(copy.fields[name] == original.fields[name] for name in ("text", "kind", "tags", "importance"))
    has_new_note = any(note["text"] not in original_notes for note in copy.fields["notes"])
    return (is_same or copy.revised <= original.revised) and not has_new_note
