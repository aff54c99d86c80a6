"""Adds the records of other memory tools to the store.

Such records have no stamps to merge by, so the text of an entry that the store already has is never replaced. A later
revision is added to the entry as a note.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from unicodedata import normalize

from agent_mem.index.lookups import copies_of
from agent_mem.index.scope import ANY_STATE, Scope
from agent_mem.model.encoding import without_surrogates
from agent_mem.model.entry import Entry, Note, differences
from agent_mem.model.ids import derived_id
from agent_mem.model.locations import MAIN, is_deleted_branch
from agent_mem.model.markdown.branch_files import new_branch_files
from agent_mem.ops.importing.apply import apply_import
from agent_mem.ops.importing.fields import entry_from_fields
from agent_mem.ops.importing.source import Imported, Source
from agent_mem.store.recognition import is_store
from agent_mem.workspace.append import find_same
from agent_mem.workspace.transaction import Change
from agent_mem.workspace.workspace import Workspace

# A branch's version of a record may override these fields of main's version.
_REVISABLE = ("text", "kind", "tags", "importance")


class ForeignRecord(NamedTuple):
    """One record of another tool, as the reader of its format parsed it."""

    file: str
    line: int | None
    # The keys are the field names of amem's JSON Lines.
    fields: dict[str, Any]
    # The entry's id is derived from this key, which is the same on every machine. If it is empty, the wording is used.
    key: str = ""
    # If this is empty, the record goes to the active branch.
    branch: str = ""
    # This is when the other tool last changed the record, or 0 if that is unknown.
    revised: int = 0
    # Error messages about the record start with this, for formats where several records can share a line.
    label: str = ""


Reader = Callable[[Workspace, Source], Iterable[ForeignRecord]]


def importer_for(read: Reader) -> Callable[[Workspace, Source, bool], Imported]:
    """Returns a function that imports the records which `read` finds in a source."""
    return lambda workspace, source, dry_run: import_records(workspace, source, read(workspace, source), dry_run)


def import_records(workspace: Workspace, source: Source, records: Iterable[ForeignRecord], dry_run: bool) -> Imported:
    """Adds the records to the store in one commit. Invalid records are skipped and listed in `source.skipped`."""
    entries = []
    for record in source.with_progress(list(records)):
        with source.skip_on_error(record.file, record.line, record.label):
            entry = entry_from_fields(workspace, record.fields)
            key = without_surrogates(record.key) or entry.wording
            # The id must stay the same if an editor re-wraps the lines or encodes accents differently.
            key = " ".join(normalize("NFC", key).split())
            entries.append((record, entry._replace(id=entry.id or derived_id(key))))
    if dry_run and not is_store(workspace.store.root):
        added = len({entry.id for _, entry in entries})
        return Imported(source.name, added, 0, len(entries) - added, dry_run, None)

    def add_all(change: Change) -> Counter[str]:
        adder = _RecordAdder(change)
        return Counter(adder.add(record, entry) for record, entry in source.with_progress(entries))

    return apply_import(workspace, source, add_all, dry_run=dry_run)


class _RecordAdder:
    """Adds records to a change one at a time, and remembers them so that later records can update earlier ones."""

    def __init__(self, change: Change) -> None:
        self._change, self._workspace = change, change.workspace
        self._purged = change.draft.purged_ids()
        # This holds the entries imported so far, by id and then by layer.
        self._imported: dict[str, dict[str, Entry]] = {}
        self._branches = {MAIN, change.branch}

    def add(self, record: ForeignRecord, entry: Entry) -> str:
        """Adds one record, and returns "added", "updated" or "unchanged"."""
        layer = record.branch or self._change.branch
        copies = self._copies(entry.id)
        known = copies.get(layer) or copies.get(MAIN)
        deleted_with_branch = layer != MAIN and layer not in copies and any(map(is_deleted_branch, copies))
        if entry.id in self._purged or deleted_with_branch or (known and known.forgotten):
            return "unchanged"
        if not known:
            if not entry.notes and find_same(self._workspace, entry, Scope(layer, ANY_STATE)):
                return "unchanged"
            self._put(_with_revision_stamp(entry._replace(created=entry.created or self._workspace.now), record), layer)
            return "added"
        # Notes are compared by text, because a note's time depends on the time zone in which it was read.
        known_notes = {note.text for note in known.notes}
        updated = known.with_notes(*(note for note in entry.notes if note.text not in known_notes))
        if record.revised > known.updated:
            if layer not in copies and MAIN in self._imported.get(entry.id, ()):
                # This is a branch's own version of a record that this import has just added to main.
                values = {name: value for name, value in differences(known, entry).items() if name in _REVISABLE}
                updated = updated.changed(record.revised, **values)
            elif entry.text != known.text:
                revision_note = f"Later in {entry.source}: {entry.text}"
                if revision_note not in known_notes:
                    updated = updated.with_notes(Note(record.revised, "", revision_note))
        if updated == known:
            return "unchanged"
        self._put(updated, layer if record.branch or layer in copies else MAIN)
        return "updated"

    def _copies(self, entry_id: str) -> dict[str, Entry]:
        """Returns the entry's copies by layer, including those that this import has added."""
        rows = copies_of(self._workspace.index, entry_id)
        return {row.layer: row.entry for row in rows} | self._imported.get(entry_id, {})

    def _put(self, entry: Entry, layer: str) -> None:
        """Puts the entry in the layer, and creates the layer's branch if it does not exist yet."""
        if layer not in self._branches:
            self._branches.add(layer)
            for path, content in new_branch_files(layer, "Imported with its memory.", entry.created).items():
                if not self._change.draft.exists(path):
                    self._change.draft.write(path, content)
        self._imported.setdefault(entry.id, {})[layer] = entry
        self._change.put(entry, layer)


def _with_revision_stamp(entry: Entry, record: ForeignRecord) -> Entry:
    """Returns the entry with its text stamped at the time of the record's last revision.

    A later import compares against the stamp to see whether the record has changed since.
    """
    return entry._replace(stamps=(("text", record.revised),)) if record.revised > entry.updated else entry
