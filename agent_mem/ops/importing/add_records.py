"""Adds the records of other memory tools to the store.

Such records have no stamps to merge by. So a later revision never replaces what someone has edited here.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from unicodedata import normalize

from agent_mem.errors import AmemError
from agent_mem.index.lookups import copies_of, rows_from_sources
from agent_mem.index.scope import ANY_STATE, CURRENT, Scope
from agent_mem.model.encoding import without_surrogates
from agent_mem.model.entry import WORDING, Entry, Note, differences, merge_stamps
from agent_mem.model.ids import derived_id
from agent_mem.model.locations import MAIN, is_deleted_branch
from agent_mem.model.markdown.branch_files import new_branch_files
from agent_mem.ops.importing.apply import apply_import
from agent_mem.ops.importing.fields import entry_from_fields
from agent_mem.ops.importing.source import Imported, Source
from agent_mem.store.recognition import is_store
from agent_mem.workspace.append import find_same
from agent_mem.workspace.lookup import entry_in
from agent_mem.workspace.transaction import Change
from agent_mem.workspace.workspace import Workspace

# A branch's version of a record may override these fields of main's version.
_REVISABLE = ("text", "kind", "tags", "importance")
# These fields of an entry usually change when its record does.
CONTENT = (*WORDING, "tags", "importance", "scope")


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
    # Release 1.0 cut such a record into several entries, or left out its date or scope. These are their fields.
    # A record that has fragments but no fields only retires them.
    fragments: Sequence[dict[str, Any]] = ()
    # Every entry with this `source` is a fragment too, even if the file has changed since.
    fragment_source: str = ""
    # A later import copies the record's changes to these fields.
    followed: Sequence[str] = ()


Reader = Callable[[Workspace, Source], Iterable[ForeignRecord]]


def importer_for(read: Reader) -> Callable[[Workspace, Source, bool], Imported]:
    """Returns a function that imports the records which `read` finds in a source."""
    return lambda workspace, source, dry_run: import_records(workspace, source, read(workspace, source), dry_run)


def _id_for(key: str) -> str:
    # The id must stay the same if an editor re-wraps the lines or encodes accents differently.
    return derived_id(" ".join(normalize("NFC", without_surrogates(key)).split()))


def _entry_of(workspace: Workspace, fields: dict[str, Any], key: str = "") -> Entry:
    entry = entry_from_fields(workspace, fields)
    return entry._replace(id=entry.id or _id_for(key or entry.wording))


def with_successors(records: list[ForeignRecord], successors: Mapping[int, int]) -> list[ForeignRecord]:
    """Returns the records with links between them. `successors` maps a record's position to its replacement's."""
    linked = list(records)
    for at in {*successors, *successors.values()}:
        # A link needs the id now, so a record that has no key of its own gets one.
        key = linked[at].key or " ".join(str(linked[at].fields.get(name) or "") for name in WORDING)
        linked[at] = linked[at]._replace(fields=dict(linked[at].fields), key=key)
    for at, later in successors.items():
        old, new = linked[at], linked[later]
        # Two records that name each other would leave neither in force.
        if at != later and not (successors.get(later) == at and later < at):
            since = new.fields.get("created")
            old.fields.update(state="superseded", superseded_by=_id_for(new.key), updated=since, valid_until=since)
            new.fields.setdefault("supersedes", _id_for(old.key))
    return linked


def import_records(workspace: Workspace, source: Source, records: Iterable[ForeignRecord], dry_run: bool) -> Imported:
    """Adds the records to the store in one commit. Invalid records are skipped and listed in `source.skipped`."""
    entries, unwanted, wordings = [], [], dict[str, str]()
    for record in source.with_progress(list(records)):
        with source.skip_on_error(record.file, record.line, record.label):
            if record.fields:
                entry = _entry_of(workspace, record.fields, record.key)
                has_own_key = record.key and not record.branch and entry.kind != "session"
                if has_own_key and wordings.setdefault(entry.id, entry.wording) != entry.wording:
                    # Two different records have one key, and neither may be lost.
                    entry = entry._replace(id=_id_for(f"{record.key} {entry.wording}"))
                entries.append((record, entry))
            else:
                unwanted.append(record)
    if dry_run and not is_store(workspace.store.root):
        added = len({entry.id for _, entry in entries})
        return Imported(source.name, added, 0, len(entries) - added, dry_run, None)

    def add_all(change: Change) -> Counter[str]:
        adder = _RecordAdder(change)
        fragments = _Fragments(change, [record for record, _ in entries], {entry.id for _, entry in entries})
        counts: Counter[str] = Counter()
        for record, entry in source.with_progress(entries):
            pieces = fragments.of(record)
            was_removed = pieces and all(piece.forgotten for piece in pieces)
            counts["unchanged" if was_removed else adder.add(record, entry, pieces)] += 1
            if pieces and (successor := adder.entry(entry.id)):
                counts["retired"] += fragments.retire(pieces, successor)
        if left_out := adder.removed_here:
            workspace.warn(
                f"{left_out} of the records were forgotten or undone here, and stay so. "
                "`amem search --all WORDS` finds one, and `amem restore ID` brings it back."
            )
        counts["retired"] += sum(fragments.retire(fragments.of(record), None) for record in unwanted)
        return counts

    return apply_import(workspace, source, add_all, dry_run=dry_run)


class _Fragments:
    """The entries that an earlier release made of these records."""

    def __init__(self, change: Change, records: list[ForeignRecord], imported_ids: set[str]) -> None:
        self._change, self._workspace, self._spared = change, change.workspace, imported_ids
        self._by_source: dict[str, list[Entry]] = {}
        if sources := {record.fragment_source for record in records} - {""}:
            for row in rows_from_sources(self._workspace.index, Scope(change.branch, ANY_STATE), sources):
                self._by_source.setdefault(row.entry.source, []).append(row.entry)

    def of(self, record: ForeignRecord) -> list[Entry]:
        found = {entry.id: entry for entry in self._by_source.get(record.fragment_source, ())}
        for fields in record.fragments:
            with suppress(AmemError):
                piece = _entry_of(self._workspace, fields)
                known = entry_in(self._workspace, self._change.branch, piece.id)
                # Another file may have the same words, and then the entry is that file's.
                if known and _file_name(known.source) == _file_name(piece.source):
                    found[piece.id] = known
        return [entry for entry in found.values() if entry.id not in self._spared]

    def retire(self, pieces: list[Entry], successor: Entry | None) -> int:
        """Retires those that nobody has reworded, annotated or restored, and returns how many."""
        now, count = self._workspace.now, 0
        for piece in pieces:
            is_edited = piece.notes or any(map(piece.stamp_of, (*WORDING, "importance", "superseded", "forgotten")))
            if not is_edited and piece.state in CURRENT and piece.id not in self._spared:
                self._spared.add(piece.id)
                values = {"superseded": now, "superseded_by": successor.id} if successor else {"forgotten": now}
                self._change.put(piece.changed(now, **values))
                count += 1
        return count


def _file_name(source: str) -> str:
    return source.partition(":")[2].rpartition("/")[2]


class _RecordAdder:
    """Adds records to a change one at a time, and remembers them so that later records can update earlier ones."""

    def __init__(self, change: Change) -> None:
        self._change, self._workspace = change, change.workspace
        self._purged = change.draft.purged_ids()
        # This holds the entries imported so far, by id and then by layer.
        self._imported: dict[str, dict[str, Entry]] = {}
        self._branches = {MAIN, change.branch}
        self.removed_here = 0

    def entry(self, entry_id: str) -> Entry | None:
        copies = self._copies(entry_id)
        return copies.get(self._change.branch) or copies.get(MAIN)

    def add(self, record: ForeignRecord, entry: Entry, fragments: Sequence[Entry]) -> str:
        """Adds one record, and returns "added", "updated" or "unchanged"."""
        layer = record.branch or self._change.branch
        copies = self._copies(entry.id)
        known = copies.get(layer) or copies.get(MAIN)
        deleted_with_branch = layer != MAIN and layer not in copies and any(map(is_deleted_branch, copies))
        if entry.id in self._purged or deleted_with_branch or (known and known.forgotten):
            self.removed_here += bool(known and known.forgotten)
            return "unchanged"
        if not known:
            scope = Scope(layer, ANY_STATE, except_ids=[fragment.id for fragment in fragments])
            if not entry.notes and find_same(self._workspace, entry, scope):
                return "unchanged"
            self._put(_with_revision_stamp(entry._replace(created=entry.created or self._workspace.now), record), layer)
            return "added"
        # Notes are compared by text, because a note's time depends on the time zone in which it was read.
        known_notes = {note.text for note in known.notes}
        updated = known.with_notes(*(note for note in entry.notes if note.text not in known_notes))
        if (
            record.key
            and entry.state in ("archived", "superseded")
            and not (getattr(known, entry.state) or known.stamp_of(entry.state))
        ):
            # The other tool has retired the record since, and nobody here has decided otherwise.
            names = ("archived",) if entry.state == "archived" else ("superseded", "superseded_by", "valid_until")
            updated = updated.changed(self._workspace.now, **{name: getattr(entry, name) for name in names})
        if record.followed and entry.id not in self._imported:
            updated = _with_record_changes(updated, entry, record.followed, self._workspace.now)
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


def _with_record_changes(known: Entry, entry: Entry, names: Sequence[str], now: int) -> Entry:
    """Returns the known entry with the record's new values, except for fields that someone has edited here.

    An import also stamps `source`, which is how a later one tells its changes from a person's.
    """
    by_imports = {0, *known.stamps_of("source")}
    edited = {name for name in names if known.stamp_of(name) not in by_imports}
    if edited & set(WORDING) or known.is_lesson != entry.is_lesson:
        edited |= set(WORDING)
    values = {
        name: getattr(entry, name)
        for name in names
        if name not in edited and str(getattr(entry, name)).split() != str(getattr(known, name)).split()
    }
    if not values or _file_name(known.source) != _file_name(entry.source):
        return known
    changed = known.changed(now, **values)
    stamp = max(map(changed.stamp_of, values))
    return changed._replace(stamps=merge_stamps(changed.stamps, (("source", stamp),)))


def _with_revision_stamp(entry: Entry, record: ForeignRecord) -> Entry:
    """Returns the entry with its text stamped at the time of the record's last revision.

    A later import compares against the stamp to see whether the record has changed since.
    """
    return entry._replace(stamps=(("text", record.revised),)) if record.revised > entry.updated else entry
