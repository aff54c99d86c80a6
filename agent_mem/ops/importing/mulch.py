"""Reads mulch's `.mulch` folder, which has a JSON Lines file for each domain in `expertise/` and in `archive/`."""

import os
import re
from collections.abc import Iterator
from typing import Any

from agent_mem.ops.importing import markdown
from agent_mem.ops.importing.add_records import CONTENT, ForeignRecord, with_successors
from agent_mem.ops.importing.source import Source, first_object
from agent_mem.workspace.workspace import Workspace

_KINDS = {"convention": "pattern", "pattern": "pattern", "decision": "decision", "reference": "info", "guide": "info"}
_TITLES, _TEXTS = ("title", "name"), ("content", "description", "rationale")
# A record of a custom type says what it has to say in the other fields.
_COMMON = ("id", "type", "classification", "recorded_at", "status", "owner", "archived_at", "archive_reason", "date")
_LISTS = ("tags", "files", "dir_anchors", "supersedes", "relates_to")


def recognises(source: Source) -> bool:
    """Whether the source is mulch's folder, a folder in it, or one of its files."""
    if not source.is_folder:
        return not markdown.is_markdown(source.path) and _is_record(source.text)
    if source.name.lower() == ".mulch" or os.path.isfile(os.path.join(source.path, "mulch.config.yaml")):
        return True
    if source.name.lower() not in ("expertise", "archive") and not os.path.isdir(
        os.path.join(source.path, "expertise")
    ):
        return False
    return any(_is_record(text) for _, text in Source(source.path).read_files(_is_log))


def _is_record(text: str) -> bool:
    return first_object(text).keys() >= {"type", "recorded_at"}


def _is_log(path: str) -> bool:
    return path.lower().endswith(".jsonl")


def read(workspace: Workspace, source: Source) -> Iterator[ForeignRecord]:
    records: list[ForeignRecord] = []
    # Several records can have one id.
    positions: dict[str, list[int]] = {}
    replaced: dict[int, list[str]] = {}
    for path, text in source.read_files(_is_log):
        file, folder = source.display_name(path), os.path.basename(os.path.dirname(path))
        # An archive starts with a comment.
        for line, given in source.json_objects(file, re.sub(r"(?m)^[ \t]*#.*", "", text)):
            record = {name.lower(): value for name, value in given.items()}
            fields = _fields(record, os.path.splitext(os.path.basename(path))[0], folder.lower() == "archive")
            name = _word(record, "id")
            positions.setdefault(name, []).append(len(records))
            replaced[len(records)] = [other.lower() for other in _strings(record, "supersedes")]
            key = f"mulch {name} {record.get('recorded_at')}" if name else ""
            fields["source"] = f"mulch:{os.path.basename(file)}"
            records.append(ForeignRecord(file, line, fields, key, followed=CONTENT if key else ()))
    links = ((old, new) for new, names in replaced.items() for name in names for old in positions.get(name, ()))
    yield from with_successors(records, {old: new for old, new in links if old != new})
    if source.is_folder:
        yield from markdown.only_fragments(workspace, Source(source.path))


def _fields(record: dict[str, Any], domain: str, is_archived: bool) -> dict[str, Any]:
    kind, status = _word(record, "type"), _word(record, "status")
    evidence = record["evidence"] if isinstance(record.get("evidence"), dict) else {}
    title, text = ("\n".join(filter(None, (_text(record, name) for name in names))) for names in (_TITLES, _TEXTS))
    fields: dict[str, Any] = {"title": title, "text": text, "kind": _KINDS.get(kind)}
    labels = [domain.lower(), *(["draft"] if status == "draft" else [])]
    if kind == "failure":
        fields = {"problem": text, "resolution": _text(record, "resolution")}
    elif kind not in _KINDS:
        others = {name: _strings(record, name) for name in record if name not in (*_COMMON, *_LISTS, *_TITLES, *_TEXTS)}
        lines = (f"{name}: {'; '.join(values)}" for name, values in others.items() if values)
        fields["text"] = "\n".join((text, *lines)).strip()
        labels += filter(None, [kind])
    return fields | {
        "created": record.get("recorded_at"),
        "tags": [*_strings(record, "tags"), *labels],
        "refs": [*_strings(record, "files"), *_strings(record, "dir_anchors"), *_strings(evidence, "file")],
        # Much of a real store is foundational. As high entries, those would fill every rule file.
        "importance": "low" if _word(record, "classification") == "observational" else None,
        "state": "archived" if is_archived or status in ("archived", "deprecated") else None,
        "author": _text(record, "owner"),
        "code_commit": _text(evidence, "commit")[:8],
    }


def _text(record: dict[str, Any], name: str) -> str:
    return record[name].strip() if isinstance(record.get(name), str) else ""


def _word(record: dict[str, Any], name: str) -> str:
    return _text(record, name).lower()


def _strings(record: dict[str, Any], name: str) -> list[str]:
    values = record[name] if isinstance(record.get(name), list) else [record.get(name)]
    return [value for value in values if isinstance(value, str) and value.strip()]
