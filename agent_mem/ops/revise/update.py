"""`update` and `evolve`. The id stays, and the history keeps what was there."""

import json
from collections.abc import Iterable
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model.entry import KINDS, Entry, Note, Ref
from agent_mem.model.locations import KIND_FILES, category_of
from agent_mem.model.times import parse_moment
from agent_mem.ops.save.remember import split_lesson
from agent_mem.store.identity import current_identity
from agent_mem.workspace.code_refs import refs_for
from agent_mem.workspace.lookup import entry_in, find_row, record_by_id
from agent_mem.workspace.records import Record, json_fields
from agent_mem.workspace.transaction import Change, changing
from agent_mem.workspace.validation import Tags, choice, entry_text, importance_level, one_line, tag_list
from agent_mem.workspace.workspace import Workspace


def update(
    workspace: Workspace,
    id: str,
    text: str | None = None,
    *,
    merge: bool = False,
    title: str | None = None,
    problem: str | None = None,
    resolution: str | None = None,
    kind: str | None = None,
    tags: Tags | None = None,
    importance: str | None = None,
    done: bool | None = None,
    refs: Iterable[str] = (),
    valid_from: str | None = None,
) -> Record:
    """Change an entry. With `merge`, the text, its JSON fields and the tags are added to those it has."""
    refs = [refs] if isinstance(refs, str) else list(refs)
    given = (text, title, problem, resolution, kind, tags, importance, done, valid_from)
    if not refs and all(value is None for value in given):
        raise AmemError("Nothing to change.", "Usage: amem update ID [-] [-i LEVEL] [-t TAGS] [--done]; - reads stdin")
    with changing(workspace, "update") as change:
        entry = _revisable(workspace, id)
        values = _wording(workspace, entry, text, problem, resolution, merge)
        if title is not None:
            values["title"] = one_line(workspace, title, "title")
        if kind is not None:
            values["kind"] = choice("kind", kind, KINDS)
            if values["kind"] != entry.kind and entry.home in KIND_FILES.values():
                values["home"] = KIND_FILES[category_of(values["kind"])]
        if tags is not None:
            values["tags"] = tag_list(workspace, [*entry.tags * merge, *tag_list(workspace, tags)])
        if importance is not None:
            values["importance"] = importance_level(importance)
        if done is not None:
            values["done"] = (entry.done or workspace.now) if done else 0
        if valid_from is not None:
            values["valid_from"] = parse_moment(valid_from)
        wording = entry._replace(**values).wording
        if wording != entry.wording:
            values["stale"] = ""
        if wording != entry.wording or refs:
            values["refs"] = _retied(entry.refs, refs_for(workspace, refs, wording))
        if (revised := entry.changed(workspace.now, **values)) != entry:
            change.subject = f"update: {entry.id}"
            change.put(revised)
            if revised.valid_from != entry.valid_from:
                _move_end_of_predecessor(change, revised)
    return record_by_id(workspace, entry.id)._replace(commit=change.commit or None)


def evolve(workspace: Workspace, id: str, note: str) -> Record:
    """Add a dated note to an entry."""
    note = entry_text(workspace, note, "note")
    with changing(workspace, "evolve") as change:
        entry = _revisable(workspace, id)
        change.subject = f"evolve: {entry.id}"
        author = current_identity(workspace.store).name
        change.put(entry.with_notes(Note(entry.next_stamp(workspace.now), author, note)))
    return record_by_id(workspace, entry.id)._replace(commit=change.commit or None)


def _move_end_of_predecessor(change: Change, entry: Entry) -> None:
    """Or on the days between, both facts would hold, or neither."""
    earlier = entry_in(change.workspace, change.branch, entry.supersedes)
    if earlier and earlier.superseded_by == entry.id:
        change.put(earlier.changed(change.workspace.now, valid_until=entry.valid_from))


def _revisable(workspace: Workspace, given: str) -> Entry:
    entry = find_row(workspace, given).entry
    if entry.forgotten:
        raise AmemError(f"{entry.id} is forgotten.", f"`amem restore {entry.id}` brings it back first.")
    if entry.superseded:
        workspace.warn(f"{entry.id} is superseded by {entry.superseded_by}, so searches do not show it.")
    return entry


def _wording(
    workspace: Workspace, entry: Entry, text: str | None, problem: str | None, resolution: str | None, merge: bool
) -> dict[str, Any]:
    parts = {"text": text, "problem": problem, "resolution": resolution}
    if not entry.is_lesson and (problem, resolution) != (None, None):
        raise AmemError(f"{entry.id} is not a lesson.", "Give the new text after the id.")
    if entry.is_lesson and text is not None:
        before, after = split_lesson(text)
        is_pair = before and after and not merge
        if resolution is not None or (is_pair and problem is not None):
            raise AmemError("A part of the lesson is given twice.", "Give the text, or --problem and --resolution.")
        parts = {"problem": before, "resolution": after} if is_pair else {"problem": problem, "resolution": text}
    values = {}
    for name, part in parts.items():
        if part is not None:
            added = entry_text(workspace, part, name)
            values[name] = entry_text(workspace, _merged(getattr(entry, name), added), name) if merge else added
    # A title that only repeated the lesson follows it.
    if entry.is_lesson and values and entry.body == entry._replace(title="").body:
        revised = entry._replace(**values)  # type: ignore[arg-type]
        was_pair = entry.title.split() != entry.problem.split()
        values["title"] = " ".join((revised.problem + f" — {revised.resolution}" * was_pair).split())
    return values


def _merged(old: str, added: str) -> str:
    old_fields, new_fields = json_fields(old), json_fields(added)
    if old_fields is not None and new_fields is not None:
        return json.dumps(_united(old_fields, new_fields), ensure_ascii=False)
    if old_fields is not None:
        # Text after the closing brace would turn the fields into text too.
        earlier = old_fields.get("text")
        text = added if earlier is None else _merged(str(earlier), added)
        return json.dumps(old_fields | {"text": text}, ensure_ascii=False)
    return old if f"\n{added}\n" in f"\n{old}\n" else f"{old}\n{added}".strip()


def _united(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _united(old.get(key), value) for key, value in new.items()}


def _retied(old: tuple[Ref, ...], new: tuple[Ref, ...]) -> tuple[Ref, ...]:
    """A ref that was given stays until another is given for its file. Named ones follow the text."""
    given = [ref for ref in new if not ref.loose]
    kept = [ref for ref in old if not ref.loose and ref.path not in {ref.path for ref in given}]
    return (*kept, *(ref for ref in new if not ref.loose or ref.path not in {ref.path for ref in kept}))
