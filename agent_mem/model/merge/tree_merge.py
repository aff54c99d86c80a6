"""Merging another version of the store's files into ours, entry by entry and block by block."""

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
    """What a merge brought to our side."""

    def __init__(self) -> None:
        self.added: list[Entry] = []
        self.changed: list[Entry] = []
        # One side edited these and the other forgot them: they are forgotten, with the edit.
        self.forgotten_with_edit: list[str] = []
        # Both sides changed one field of these, and the earlier value is now a note.
        self.noted: list[str] = []
        # Files whose prose changed, and those in which both versions of something now stand.
        self.files: list[str] = []
        self.overlaps: list[str] = []
        self.offered_purged = False

    def count(self, ours: Entry | None, theirs: Entry, merged: Entry) -> None:
        if not ours:
            self.added.append(merged)
            return
        if merged != ours:
            self.changed.append(merged)
        if set(merged.notes) - {*ours.notes, *theirs.notes}:
            self.noted.append(merged.id)
        if merged.forgotten and merged != ours and (_edited_unseen(ours, theirs) or _edited_unseen(theirs, ours)):
            self.forgotten_with_edit.append(merged.id)

    def authors(self) -> dict[str, int]:
        return dict(Counter(entry.author or "unknown" for entry in self.added).most_common())


def _edited_unseen(editor: Entry, forgetter: Entry) -> bool:
    unseen = {name for name, _ in set(editor.stamps) - set(forgetter.stamps)}
    is_edited = not unseen.isdisjoint((*WORDING, "tags", "importance", "kind")) or set(editor.notes) - set(
        forgetter.notes
    )
    return bool(forgetter.forgotten and not editor.forgotten and is_edited)


def merge_prose(draft: Draft, path: str, base: bytes | None, theirs: bytes | None, report: MergeReport) -> None:
    """Merge one file into the draft, but for what its entries say."""
    merged = merge_file(path, base, draft.read(path), theirs)
    draft.write(path, merged.content)
    if merged.rival is not None:
        stem, suffix = posixpath.splitext(path)
        beside = f"{stem}.theirs-{crc32(merged.rival):08x}{suffix}"
        draft.write(beside, merged.rival)
        report.overlaps.append(beside)
    if merged.overlaps:
        record_overlaps(draft, path, merged.overlaps)
        report.overlaps.append(path)


def merge_trees(
    draft: Draft, base: Files, theirs: Files, we_changed: Iterable[str], gone_layers: Collection[str] = ()
) -> MergeReport:
    """`base` and `theirs` hold the files that they changed; `we_changed` names where else an entry may have gone.

    `gone_layers` are branches of which they have no file left. That alone lets absence remove an entry.
    """
    report = MergeReport()
    paths = sorted({*theirs, *we_changed})
    parts = {path: differing_lines(base.get(path), theirs.get(path)) for path in {**base, **theirs}}
    old, other = (Version({path: pair[side] for path, pair in parts.items()}) for side in (0, 1))
    mine = Version({path: draft.read(path) for path in paths})
    for path in sorted(theirs, key=lambda path: not path.startswith(".")):
        merge_prose(draft, path, base.get(path), theirs[path], report)
    laid_out = Version({path: draft.read(path) for path in paths})
    report.files = [path for path in theirs if _prose(draft, path, mine, True) != _prose(draft, path, laid_out, False)]
    purged = draft.purged_ids()
    for key in old.differing(other):
        layer, entry_id = key
        ancestor, found_in = old.entry(key), laid_out.paths(key)
        ours, given = _stamped(ancestor, mine.entry(key)), _stamped(ancestor, other.entry(key))
        merged = merge_copies(ours, given) if ours and given else ours or given
        if entry_id in purged or not merged or (layer in gone_layers and merged == ancestor):
            draft.remove(entry_id, found_in)
            report.offered_purged |= entry_id in purged and given is not None
            continue
        if given:
            report.count(ours, given, merged)
        if len(found_in) != 1 or laid_out.entry(key) != merged:
            draft.put(merged, layer, found_in)
    _remove_purged(draft, laid_out, purged)
    for path in theirs:
        is_removed_on_one_side = base.get(path) is not None and None in (theirs[path], draft.original(path))
        if is_removed_on_one_side and path in laid_out.documents and draft.exists(path):
            draft.write(path, None if draft.document(path).is_bare() else draft.read(path))
    return report


def _prose(draft: Draft, path: str, version: Version, is_original: bool) -> object:
    if not place_of(path).holds_entries:
        return draft.original(path) if is_original else draft.read(path)
    return version.documents[path].statements() if path in version.documents else []


def _stamped(ancestor: Entry | None, entry: Entry | None) -> Entry | None:
    # No clock is used, so that every clone stamps a hand edit alike.
    return stamp_edits_since(ancestor, entry, 0) if ancestor and entry else entry


def _remove_purged(draft: Draft, version: Version, purged: set[str]) -> None:
    for key in version:
        if key[1] in purged:
            draft.remove(key[1], version.paths(key))
