"""`update` and `evolve`: changing an entry. Its id stays the same, and the history keeps the old version."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.entry import KINDS, Entry, Note, Ref
from agent_mem.model.locations import KIND_FILES, category_of, private_folder_of
from agent_mem.model.reach import SHARED, reach_named
from agent_mem.model.times import parse_moment
from agent_mem.ops.save.remember import split_lesson
from agent_mem.store.identity import current_identity
from agent_mem.workspace.code_refs import refs_for
from agent_mem.workspace.lookup import as_approved, entry_in, find_row, record_by_id
from agent_mem.workspace.needs import needs
from agent_mem.workspace.personal.holder import holder_of, in_store_of_id, run_in
from agent_mem.workspace.personal.opening import personal_workspace
from agent_mem.workspace.personal.outbox import require_writable
from agent_mem.workspace.records import Record, json_fields
from agent_mem.workspace.review.switch import held_by_review, refuse_if_held
from agent_mem.workspace.scope_and_expiry import expiry, scope_list
from agent_mem.workspace.transaction import Change, changing
from agent_mem.workspace.validation import Tags, choice, entry_text, importance_level, one_line, tag_list
from agent_mem.workspace.workspace import Workspace


@needs(without_project=True)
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
    scope: str | Iterable[str] | None = None,
    expires: str | None = None,
    globally: bool = False,
    private: bool = False,
    shared: bool = False,
) -> Record:
    """Changes the given fields of an entry, and returns the entry. The history keeps the old version.

    With `merge`, the new text, JSON fields and tags are added to the existing ones instead of replacing them. `problem`
    and `resolution` apply only to a lesson. `done` closes or reopens a task. Each of `refs` replaces the entry's
    earlier references to the same file. An empty `scope` makes the entry apply everywhere, and `expires="never"`
    removes its expiry. `globally` and `private` move the entry to the personal store, and `shared` to the project's.
    """
    refs = [refs] if isinstance(refs, str) else list(refs)
    edit = _Edit(
        text, title, problem, resolution, kind, tags, importance, done, valid_from, scope, expires, refs or None
    )
    reach, has_edit = reach_named(globally=globally, private=private, shared=shared), edit != _Edit()
    if not has_edit and not reach:
        raise AmemError("Nothing to change.", "Usage: amem update ID [-] [-i LEVEL] [-t TAGS] [--done]; - reads stdin")
    if not reach:
        return run_in(holder_of(workspace, id), workspace, lambda chosen: _update(chosen, id, edit, merge))
    from agent_mem.ops.revise.move import finish_move, forget_personal_copy, make_personal, make_shared

    finish_move(workspace)
    holder = holder_of(workspace, id)
    if reach == SHARED and not holder.store.is_personal:
        record = _update(workspace, id, edit, merge)
        forget_personal_copy(workspace, record.id)
        return record
    # The edit is made while the entry is personal, so that the project gets neither the new words nor the old.
    if reach == SHARED:
        return make_shared(workspace, find_row(holder, _update(holder, id, edit, merge).id).entry)
    personal, entry = personal_workspace(workspace), _editable_entry(holder, id)
    refuse_if_held(holder, [entry.id], rejected_too=False)
    if has_edit:
        require_writable(personal)
    # A mistake in the edit must show before the entry has moved.
    _revised(holder, entry, edit, merge)
    moved = make_personal(workspace, holder, as_approved(holder, [find_row(holder, id)])[0].entry, is_private=private)
    if not has_edit:
        return moved
    edited = _update(personal, moved.id, edit, merge)
    return edited._replace(commit=edited.commit or moved.commit, was_shared=moved.was_shared)


class _Edit(NamedTuple):
    """The new values that were given, as `update` describes them."""

    text: str | None = None
    title: str | None = None
    problem: str | None = None
    resolution: str | None = None
    kind: str | None = None
    tags: Tags | None = None
    importance: str | None = None
    done: bool | None = None
    valid_from: str | None = None
    scope: str | Iterable[str] | None = None
    expires: str | None = None
    refs: list[str] | None = None


def _update(workspace: Workspace, given: str, edit: _Edit, merge: bool) -> Record:
    with changing(workspace, "update") as change:
        entry = _editable_entry(workspace, given)
        if (revised := _revised(workspace, entry, edit, merge)) != entry:
            change.subject = f"update: {entry.id}"
            change.put(revised)
            if revised.valid_from != entry.valid_from:
                _move_end_of_predecessor(change, revised)
    return record_by_id(workspace, entry.id)._replace(commit=change.commit or None)


def _revised(workspace: Workspace, entry: Entry, edit: _Edit, merge: bool) -> Entry:
    text, title, problem, resolution, kind, tags, importance, done, valid_from, scope, expires, refs = edit
    values = _new_wording(workspace, entry, text, problem, resolution, merge)
    if title is not None:
        values["title"] = one_line(workspace, title, "title")
    if kind is not None:
        values["kind"] = choice("kind", kind, KINDS)
        if values["kind"] != entry.kind and entry.home in KIND_FILES.values():
            values["home"] = KIND_FILES[category_of(values["kind"])]
    if tags is not None:
        kept_tags = entry.tags if merge else ()
        values["tags"] = tag_list(workspace, [*kept_tags, *tag_list(workspace, tags)])
    if importance is not None:
        values["importance"] = importance_level(importance)
    if done is not None:
        values["done"] = (entry.done or workspace.now) if done else 0
    if valid_from is not None:
        values["valid_from"] = parse_moment(valid_from)
    if scope is not None:
        values["scope"] = scope_list(workspace, scope)
    if expires is not None:
        values["valid_until"] = expiry(workspace, expires, values.get("valid_from", entry.valid_from))
    wording = entry._replace(**values).wording
    if wording != entry.wording:
        values["stale"] = ""
    if wording != entry.wording or refs:
        values["refs"] = _updated_refs(entry.refs, refs_for(workspace, refs or (), wording))
    if workspace.store.is_personal and not private_folder_of(entry.home):
        # A global entry cites no project's code.
        values["refs"] = ()
    return entry.changed(workspace.now, **values)


@in_store_of_id
def evolve(workspace: Workspace, id: str, note: str) -> Record:
    """Adds a dated note to an entry without changing its text, and returns the entry."""
    note = entry_text(workspace, note, "note")
    with changing(workspace, "evolve") as change:
        entry = _editable_entry(workspace, id)
        change.subject = f"evolve: {entry.id}"
        author = current_identity(workspace.store).name
        change.put(entry.with_notes(Note(entry.next_stamp(workspace.now), author, note)))
    return record_by_id(workspace, entry.id)._replace(commit=change.commit or None)


def _move_end_of_predecessor(change: Change, entry: Entry) -> None:
    """Makes the entry that `entry` supersedes end when `entry` becomes valid.

    Otherwise both facts, or neither, would be true between the old date and the new.
    """
    earlier = entry_in(change.workspace, change.branch, entry.supersedes)
    if earlier and earlier.superseded_by == entry.id:
        change.put(earlier.changed(change.workspace.now, valid_until=entry.valid_from))


def _editable_entry(workspace: Workspace, given: str) -> Entry:
    """Returns the entry with this id. Raises AmemError if it is forgotten, and warns if it is superseded."""
    row = find_row(workspace, given)
    entry, held = row.entry, held_by_review(workspace)
    if held and entry.id in held.held and (entry.forgotten or not held.has_approved(row)):
        refuse_if_held(workspace, [entry.id])
    if entry.forgotten:
        raise AmemError(f"{entry.id} is forgotten.", f"`amem restore {entry.id}` brings it back first.")
    if entry.superseded:
        workspace.warn(f"{entry.id} is superseded by {entry.superseded_by}, so searches do not show it.")
    return entry


def _new_wording(
    workspace: Workspace, entry: Entry, text: str | None, problem: str | None, resolution: str | None, merge: bool
) -> dict[str, Any]:
    """Returns the new values of the entry's text fields, by field name."""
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
            values[name] = entry_text(workspace, _merge_text(getattr(entry, name), added), name) if merge else added
    # A title that only repeated the lesson's text is updated along with that text.
    if entry.is_lesson and values and entry.body == entry._replace(title="").body:
        revised = entry._replace(**values)  # type: ignore[arg-type]
        had_both_parts = entry.title.split() != entry.problem.split()
        title = f"{revised.problem} — {revised.resolution}" if had_both_parts else revised.problem
        values["title"] = " ".join(title.split())
    return values


def _merge_text(old: str, added: str) -> str:
    """Returns `old` with `added` appended, unless it is already there. JSON objects are merged by field."""
    old_fields, new_fields = json_fields(old), json_fields(added)
    if old_fields is not None and new_fields is not None:
        return json.dumps(_merge_json(old_fields, new_fields), ensure_ascii=False)
    if old_fields is not None:
        # The addition goes into the "text" field, because text after the closing brace would make the JSON invalid.
        earlier = old_fields.get("text")
        text = added if earlier is None else _merge_text(str(earlier), added)
        return json.dumps(old_fields | {"text": text}, ensure_ascii=False)
    return old if f"\n{added}\n" in f"\n{old}\n" else f"{old}\n{added}".strip()


def _merge_json(old: Any, new: Any) -> Any:
    """Merges two JSON values recursively. The new value wins unless both are objects."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merge_json(old.get(key), value) for key, value in new.items()}


def _updated_refs(old: tuple[Ref, ...], new: tuple[Ref, ...]) -> tuple[Ref, ...]:
    """Returns an entry's code references after an update.

    An explicit reference stays until a new one is given for the same file. Loose references, which come from paths that
    the text mentions, are taken from the new text.
    """
    replaced_paths = {ref.path for ref in new if not ref.loose}
    kept = [ref for ref in old if not ref.loose and ref.path not in replaced_paths]
    kept_paths = {ref.path for ref in kept}
    return (*kept, *(ref for ref in new if not ref.loose or ref.path not in kept_paths))
