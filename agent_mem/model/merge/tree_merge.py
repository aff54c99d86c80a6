"""Merges another version of the store's files into ours, entry by entry and block by block."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterable
from zlib import crc32

from agent_mem.model.entry import WORDING, Entry
from agent_mem.model.locations import place_of
from agent_mem.model.markdown.draft import Draft, Files
from agent_mem.model.merge.entry_diff import Version, differing_lines
from agent_mem.model.merge.file_merge import merge_file
from agent_mem.model.merge.join import merge_copies, stamp_edits_since
from agent_mem.model.merge.prose_conflicts import record_overlaps


class MergeReport:
    """What a merge changed on our side."""

    def __init__(self) -> None:
        self.added: list[Entry] = []
        # These are ids, since a compaction changes nearly every entry. `forgotten` counts those that end up so.
        self.changed: list[str] = []
        self.forgotten = 0
        # One side edited these entries and the other forgot them. They keep the edit, and are forgotten.
        self.forgotten_with_edit: list[str] = []
        # Both sides changed the same field of these entries, and the value that lost is now a note.
        self.noted: list[str] = []
        # The files whose prose changed.
        self.files: list[str] = []
        # The files that now hold both versions of a block, or their version of a file that could not be merged.
        self.overlaps: list[str] = []
        # Whether their side still had an entry that was purged.
        self.offered_purged = False

    def count(self, ours: Entry | None, theirs: Entry, merged: Entry) -> None:
        """Records the outcome of merging one entry."""
        if not ours:
            self.added.append(merged)
            return
        if merged != ours:
            self.changed.append(merged.id)
            self.forgotten += bool(merged.forgotten)
        if set(merged.notes) - {*ours.notes, *theirs.notes}:
            self.noted.append(merged.id)
        if (
            merged.forgotten
            and merged != ours
            and (_forgot_without_seeing_edit(ours, theirs) or _forgot_without_seeing_edit(theirs, ours))
        ):
            self.forgotten_with_edit.append(merged.id)

    def authors(self) -> dict[str, int]:
        """Returns the number of added entries by author, largest first."""
        return dict(Counter(entry.author or "unknown" for entry in self.added).most_common())


def _forgot_without_seeing_edit(editor: Entry, forgetter: Entry) -> bool:
    """Whether only `forgetter` is forgotten, and `editor` has an edit or a note that it lacks."""
    unseen = {name for name, _ in set(editor.stamps) - set(forgetter.stamps)}
    unseen_notes = set(editor.notes) - set(forgetter.notes)
    is_edited = unseen_notes or not unseen.isdisjoint((*WORDING, "tags", "importance", "kind"))
    return bool(forgetter.forgotten and not editor.forgotten and is_edited)


def merge_prose(draft: Draft, path: str, base: bytes | None, theirs: bytes | None, report: MergeReport) -> None:
    """Merges one file into the draft, except for the fields of its entries.

    If the file cannot be merged, their version is saved next to ours.
    """
    merged = merge_file(path, base, draft.read(path), theirs)
    draft.write(path, merged.content)
    if merged.unmerged_theirs is not None:
        stem, suffix = posixpath.splitext(path)
        their_path = f"{stem}.theirs-{crc32(merged.unmerged_theirs):08x}{suffix}"
        draft.write(their_path, merged.unmerged_theirs)
        report.overlaps.append(their_path)
    if merged.overlaps:
        record_overlaps(draft, path, merged.overlaps)
        report.overlaps.append(path)


def merge_trees(
    draft: Draft, base: Files, theirs: Files, we_changed: Iterable[str], gone_layers: Collection[str] = ()
) -> MergeReport:
    """Merges their changes into the draft.

    `base` and `theirs` hold the files that they changed. `we_changed` lists the other files to which we may have moved
    an entry. `gone_layers` are the branches of which they have no file left. Only in those does a missing entry count
    as deleted.
    """
    report = MergeReport()
    paths = sorted({*theirs, *we_changed})
    trimmed = {path: differing_lines(base.get(path), theirs.get(path)) for path in {**base, **theirs}}
    old, other = (Version({path: pair[side] for path, pair in trimmed.items()}) for side in (0, 1))
    mine = Version({path: draft.read(path) for path in paths}, old)
    # Hidden files go first, so that the list of overlaps is merged before other files add to it.
    for path in sorted(theirs, key=lambda path: not path.startswith(".")):
        merge_prose(draft, path, base.get(path), theirs[path], report)
    after_prose = Version({path: draft.read(path) for path in paths}, mine, other)
    report.files = [
        path
        for path in theirs
        if _prose(draft, path, mine, is_original=True) != _prose(draft, path, after_prose, is_original=False)
    ]
    purged = draft.purged_ids()
    for key in old.differing(other):
        layer, entry_id = key
        ancestor, found_in = old.entry(key), after_prose.paths(key)
        our_entry, their_entry = (
            _with_hand_edits_stamped(ancestor, mine.entry(key)),
            _with_hand_edits_stamped(ancestor, other.entry(key)),
        )
        merged = merge_copies(our_entry, their_entry) if our_entry and their_entry else our_entry or their_entry
        if entry_id in purged or not merged or (layer in gone_layers and merged == ancestor):
            draft.remove(entry_id, found_in)
            if entry_id in purged and their_entry is not None:
                report.offered_purged = True
            continue
        if their_entry:
            report.count(our_entry, their_entry, merged)
        if len(found_in) != 1 or after_prose.entry(key) != merged:
            draft.put(merged, layer, found_in)
    _remove_purged(draft, after_prose, purged)
    for path in theirs:
        is_removed_on_one_side = base.get(path) is not None and None in (theirs[path], draft.original(path))
        if is_removed_on_one_side and path in after_prose.documents and draft.exists(path):
            draft.write(path, None if draft.document(path).is_bare() else draft.read(path))
    return report


def _prose(draft: Draft, path: str, version: Version, *, is_original: bool) -> object:
    """Returns a file's prose in a form to compare. For a file that cannot hold entries, that is its bytes."""
    if not place_of(path).holds_entries:
        return draft.original(path) if is_original else draft.read(path)
    return version.documents[path].statements() if path in version.documents else []


def _with_hand_edits_stamped(ancestor: Entry | None, entry: Entry | None) -> Entry | None:
    # The time is 0 and not the clock's, so that every clone gives a hand edit the same stamp.
    return stamp_edits_since(ancestor, entry, 0) if ancestor and entry and entry is not ancestor else entry


def _remove_purged(draft: Draft, version: Version, purged: set[str]) -> None:
    for key in version:
        if key[1] in purged:
            draft.remove(key[1], version.paths(key))
