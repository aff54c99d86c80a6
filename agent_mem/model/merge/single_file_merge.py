"""Merges one file without writing any other, as git requires of a merge driver."""

from collections.abc import Callable

from agent_mem.model.entry import Entry
from agent_mem.model.locations import PURGED, place_of
from agent_mem.model.markdown.draft import Draft, Files
from agent_mem.model.markdown.reflow import with_old_layout
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.merge.file_merge import MergedFile, merge_file
from agent_mem.model.merge.join import stamp_edits_since
from agent_mem.model.merge.markdown_merge import conflicting_blocks
from agent_mem.model.merge.tree_merge import merge_trees

# Takes an entry that one side removed from the file, and whether that side is ours. Returns whether that side has the
# entry in another file.
WasMoved = Callable[[Entry, bool], bool]


def with_moved_edits_stamped(
    path: str, base: bytes | None, ours: bytes, theirs: bytes, ancestor_store: Callable[[], Files | None]
) -> tuple[bytes, bytes]:
    """Stamps hand edits to entries that both sides moved into this file, so that their merge base is in another."""
    old, mine, other = (Version({path: data}) for data in (base, ours, theirs))
    moved_in = [key for key in mine.differing(other) if mine.paths(key) and other.paths(key) and not old.paths(key)]
    if not moved_in:
        return ours, theirs
    ancestors = Version(ancestor_store() or {})
    for key in moved_in:
        for side in (mine, other):
            if (ancestor := ancestors.entry(key)) and (entry := side.entry(key)):
                side.documents[path].put(stamp_edits_since(ancestor, entry, 0))
    return mine.documents[path].render().encode(), other.documents[path].render().encode()


def merge_single_file(
    path: str,
    base: bytes | None,
    ours: bytes,
    theirs: bytes,
    purged: bytes = b"",
    was_moved: WasMoved = lambda entry, by_us: False,
) -> MergedFile:
    """Merges two versions of a file, and moves no entry to another file even if its state has changed.

    That is safe, because readers merge an entry with its copies in other files.
    """
    merged = merge_file(path, base, ours, theirs)
    if merged.unmerged_theirs is not None:
        return merged
    if base is None:
        merged = merged._replace(overlaps=conflicting_blocks(path, ours, theirs))
    if not place_of(path).holds_entries:
        return merged
    draft = Draft({path: ours, PURGED: purged}.get)
    merge_trees(draft, {path: base}, {path: theirs}, ())
    document = draft.document(path)
    for (_, entry_id), elsewhere in draft.placed.items():
        if elsewhere != path:
            document.put(draft.document(elsewhere).copies(entry_id)[0])
    old, mine, other = (Version({path: data}) for data in (base, ours, theirs))
    purged_ids = draft.purged_ids()
    for key in old:
        removed_by_us, removed_by_them = not mine.paths(key), not other.paths(key)
        if removed_by_us == removed_by_them or key[1] in purged_ids:
            continue
        remaining, ancestor = (other if removed_by_us else mine).entry(key), old.entry(key)
        if not remaining:
            continue
        # An entry that one side removed stays, unless that side only moved it and the other side did not edit it.
        is_unedited = ancestor and with_old_layout(ancestor, remaining, str.split) == ancestor
        if is_unedited and was_moved(remaining, removed_by_us):
            document.remove(remaining.id)
        elif not document.copies(remaining.id):
            document.put(remaining)
    return merged._replace(content=document.render().encode())
