"""Adding the records of other tools. They carry no stamps, so an entry that is already here is never rewritten."""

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
from agent_mem.ops.importing.fields import entry_from_fields
from agent_mem.ops.importing.source import Imported, Source
from agent_mem.store.recognition import is_store
from agent_mem.workspace.append import find_same
from agent_mem.workspace.transaction import Change, changing
from agent_mem.workspace.workspace import Workspace

_REVISABLE = ("text", "kind", "tags", "importance")


class Found(NamedTuple):
    """A record, as its format read it."""

    file: str
    line: int | None
    # By the names of amem's JSON Lines.
    fields: dict[str, Any]
    # What names the record on every machine. Without one, its wording does.
    key: str = ""
    # Empty for the branch in force.
    branch: str = ""
    # When its tool last changed it, if that is known.
    revised: int = 0
    # For a report of its faults, where the line does not tell it from others.
    label: str = ""


Reader = Callable[[Workspace, Source], Iterable[Found]]


def taking(read: Reader) -> Callable[[Workspace, Source, bool], Imported]:
    """A format's `take`, from its reader."""
    return lambda workspace, source, dry_run: take_found(workspace, source, read(workspace, source), dry_run)


def take_found(workspace: Workspace, source: Source, records: Iterable[Found], dry_run: bool) -> Imported:
    entries = []
    for found in source.counting(list(records)):
        with source.skipping(found.file, found.line, found.label):
            entry = entry_from_fields(workspace, found.fields)
            key = without_surrogates(found.key) or entry.wording
            # An editor that wraps lines anew, or spells accents another way, must not make a new entry.
            key = " ".join(normalize("NFC", key).split())
            entries.append((found, entry._replace(id=entry.id or derived_id(key))))
    if dry_run and not is_store(workspace.store.root):
        added = len({entry.id for _, entry in entries})
        return Imported(source.name, added, 0, len(entries) - added, dry_run, None)
    with changing(workspace, "import", dry_run=dry_run) as change:
        intake = _Intake(change)
        counts = Counter(intake.take(found, entry) for found, entry in source.counting(entries))
        change.subject = f"import: {counts['added']} entries from {source.name}"
    return Imported(
        source.name, counts["added"], counts["updated"], counts["unchanged"], dry_run, change.commit or None
    )


class _Intake:
    def __init__(self, change: Change) -> None:
        self._change, self._workspace = change, change.workspace
        self._purged = change.draft.purged_ids()
        self._taken: dict[str, dict[str, Entry]] = {}
        self._branches = {MAIN, change.branch}

    def take(self, found: Found, entry: Entry) -> str:
        """Gives "added", "updated" or "unchanged"."""
        layer = found.branch or self._change.branch
        copies = self._copies(entry.id)
        known = copies.get(layer) or copies.get(MAIN)
        was_dropped = layer not in (MAIN, *copies) and any(map(is_deleted_branch, copies))
        if entry.id in self._purged or was_dropped or (known and known.forgotten):
            return "unchanged"
        if not known:
            if not entry.notes and find_same(self._workspace, entry, Scope(layer, ANY_STATE)):
                return "unchanged"
            self._put(_with_revision(entry._replace(created=entry.created or self._workspace.now), found), layer)
            return "added"
        # By text: the time of a note depends on the zone in which it was read.
        noted = {note.text for note in known.notes}
        newer = known.with_notes(*(note for note in entry.notes if note.text not in noted))
        if found.revised > known.updated:
            if layer not in copies and MAIN in self._taken.get(entry.id, ()):
                # A branch's own version of what this import has just brought to main.
                values = {name: value for name, value in differences(known, entry).items() if name in _REVISABLE}
                newer = newer.changed(found.revised, **values)
            elif entry.text != known.text and (later := f"Later in {entry.source}: {entry.text}") not in noted:
                newer = newer.with_notes(Note(found.revised, "", later))
        if newer == known:
            return "unchanged"
        self._put(newer, layer if found.branch or layer in copies else MAIN)
        return "updated"

    def _copies(self, entry_id: str) -> dict[str, Entry]:
        """By layer."""
        rows = copies_of(self._workspace.index, entry_id)
        return {row.layer: row.entry for row in rows} | self._taken.get(entry_id, {})

    def _put(self, entry: Entry, layer: str) -> None:
        if layer not in self._branches:
            self._branches.add(layer)
            for path, content in new_branch_files(layer, "Imported with its memory.", entry.created).items():
                if not self._change.draft.exists(path):
                    self._change.draft.write(path, content)
        self._taken.setdefault(entry.id, {})[layer] = entry
        self._change.put(entry, layer)


def _with_revision(entry: Entry, found: Found) -> Entry:
    """The stamp keeps the date of the last change, and tells a later change from one that is already here."""
    return entry._replace(stamps=(("text", found.revised),)) if found.revised > entry.updated else entry
