"""Builds an entry from a JSON object that uses the public field names. Only `text` is required."""

import json
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model import times
from agent_mem.model.branch_names import check_branch_name
from agent_mem.model.entry import KINDS, Entry, Note, Ref
from agent_mem.model.ids import is_id
from agent_mem.model.locations import KIND_FILES, MAIN, is_deleted_branch, place_of
from agent_mem.model.markdown.comment import read_comment
from agent_mem.model.paths import store_path
from agent_mem.model.secrets.redaction import masked
from agent_mem.model.text.infer_kind import kind_from_wording
from agent_mem.ops.save.remember import entry_home
from agent_mem.ops.share.export import MERGE_FIELDS
from agent_mem.workspace.validation import choice, entry_text, importance_level, one_line, refuse_secret_name, tag_list
from agent_mem.workspace.workspace import Workspace

_ONE_LINE_FIELDS = ("author", "session", "code_branch", "code_commit", "source", "supersedes", "superseded_by")
_STATES = ("live", "archived", "superseded", "forgotten")


def _string(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    if value is None or isinstance(value, str) or (type(value) is int and name in ("id", "session")):
        return "" if value is None else str(value)
    raise AmemError(f'"{name}" must be a string.')


def _items(fields: dict[str, Any], name: str, *types: type) -> list[Any]:
    """Returns a field as a list whose items have one of `types`. A lone string counts as a list of one."""
    value = fields.get(name) or []
    value = [value] if isinstance(value, str) else value
    if isinstance(value, list) and all(isinstance(item, types) for item in value):
        return value
    raise AmemError(f'"{name}" must be a list of {"objects" if dict in types else "strings"}.')


def _time(fields: dict[str, Any], name: str) -> int:
    text = _string(fields, name)
    return times.parse_moment(text) if text else 0


def layer_from_fields(workspace: Workspace, fields: dict[str, Any]) -> str:
    """Returns the layer that the entry goes to. An entry from main, or with no branch, goes to the active branch."""
    branch = _string(fields, "branch")
    if is_deleted_branch(branch) and store_path(branch) == branch and branch.count("/") == 2:
        return branch
    return workspace.branch if branch in ("", MAIN) else check_branch_name(refuse_secret_name(branch, "branch"))


def entry_from_fields(workspace: Workspace, fields: dict[str, Any]) -> Entry:
    """Validates the fields and returns their entry. A missing id is left empty, and a missing creation time is 0."""
    if isinstance(fields.get("text"), dict):
        fields = fields | {"text": json.dumps(fields["text"], ensure_ascii=False)}
    entry_id = _string(fields, "id")
    if entry_id and not is_id(entry_id):
        raise AmemError(f"The id {entry_id[:50]!r} is not 4 to 40 of a-z and 0-9.")
    merge = fields["merge"] if isinstance(fields.get("merge"), dict) else {}
    problem = entry_text(workspace, _string(fields, "problem"), "problem", required=False)
    resolution = entry_text(workspace, _string(fields, "resolution"), "resolution", required=False)
    title = one_line(workspace, _string(fields, "title"), "title")
    is_lesson = bool(problem or resolution)
    if is_lesson and "title" not in fields:
        title = one_line(workspace, _string(fields, "text") or problem, "text")
    if not is_lesson and not title and "text" not in fields:
        raise AmemError('It has no "text".')
    text = _string(merge, "lesson_text") if is_lesson else _string(fields, "text")
    is_exported = bool(entry_id) and "path" in fields
    text = entry_text(workspace, text, required=not (is_lesson or title or is_exported))
    kind = _string(fields, "kind") or ("lesson" if is_lesson else "")
    if kind:
        kind = choice("kind", kind, KINDS)
    comment_fields = read_comment(one_line(workspace, _string(merge, "comment"), "comment").replace(">", ""))
    entry = Entry(
        id=entry_id,
        created=_time(fields, "created"),
        text=text,
        title=title,
        problem=problem,
        resolution=resolution,
        kind=kind or kind_from_wording(text),
        tags=tag_list(workspace, map(str, _items(fields, "tags", str, int))),
        importance=importance_level(_string(fields, "importance") or "normal"),
        home=_home(workspace, _string(fields, "path"), kind),
        refs=tuple(_ref(item) for item in _items(fields, "refs", dict, str)),
        scope=tuple(one_line(workspace, item, "scope") for item in _items(fields, "scope", str) if item.strip()),
        valid_from=_time(fields, "valid_from"),
        valid_until=_time(fields, "valid_until"),
        done=_time(fields, "done"),
        stale=times.day(stale_since) if (stale_since := _time(fields, "stale")) else "",
    )
    values = {name: one_line(workspace, _string(fields, name), name) for name in _ONE_LINE_FIELDS}
    merge_values = {name: comment_fields[name] for name in MERGE_FIELDS if name in comment_fields}
    entry = entry._replace(**values, **merge_values)  # type: ignore[arg-type]
    state = choice("state", _string(fields, "state") or entry.state, _STATES)
    if state not in ("live", entry.state) and not is_deleted_branch(_string(fields, "branch")):
        entry = entry._replace(**{state: _time(fields, "updated") or entry.created or workspace.now})  # type: ignore[arg-type]
    return entry.with_notes(*(_note(workspace, item, entry) for item in _items(fields, "notes", dict)))


def _home(workspace: Workspace, path: str, kind: str) -> str:
    """Returns the file that the entry belongs in: the one that `path` implies, or else the default for its kind."""
    if path:
        return entry_home(workspace, place_of(store_path(path)).home)
    return KIND_FILES.get(kind, KIND_FILES["note"])


def _ref(item: dict[str, Any] | str) -> Ref:
    path = item if isinstance(item, str) else _string(item, "path")
    if not path or not path.isprintable():
        raise AmemError('Each of "refs" needs a path.')
    return Ref(masked(path), loose=True)


def _note(workspace: Workspace, item: dict[str, Any], entry: Entry) -> Note:
    author = one_line(workspace, _string(item, "author"), "author")
    time = _time(item, "time") or entry.created or workspace.now
    return Note(time, author, entry_text(workspace, _string(item, "text"), "note"))
