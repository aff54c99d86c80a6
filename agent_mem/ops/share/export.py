"""`export`: listing entries in the form that `import` reads."""

from typing import Any

from agent_mem.index.scope import ANY_STATE, LIVE, Scope, select
from agent_mem.model.entry import Entry
from agent_mem.model.markdown.comment import write_comment
from agent_mem.model.secrets.redact_file import redacted_entry
from agent_mem.model.secrets.redaction import masked
from agent_mem.workspace.lookup import records_as_written
from agent_mem.workspace.records import Record
from agent_mem.workspace.workspace import Workspace

# A merge needs these fields, which a record's public fields do not fully cover.
MERGE_FIELDS = ("archived", "superseded", "forgotten", "refs", "withdrawn", "stamps", "extra", "scope")


def export(workspace: Workspace, *, all: bool = False) -> list[Record]:
    """Returns the current branch's live entries, oldest first, with the data that an import needs to merge them.

    With `all`, it returns the entries of every state and branch.
    """
    scope = Scope(None, ANY_STATE) if all else Scope(workspace.branch, LIVE)
    rows = select(workspace.index, scope)
    return [
        record._replace(merge=_merge_data(redacted_entry(row.entry, masked)))
        for row, record in zip(rows, records_as_written(workspace, rows), strict=True)
    ]


def _merge_data(entry: Entry) -> dict[str, Any] | None:
    """Returns the value of an exported record's `merge` field, or None if the entry needs none."""
    data: dict[str, Any] = {}
    if values := {name: value for name in MERGE_FIELDS if (value := getattr(entry, name))}:
        data["comment"] = write_comment(values).removeprefix("<!-- ").removesuffix(" -->")
    if entry.is_lesson and entry.text:
        data["lesson_text"] = entry.text
    return data or None
