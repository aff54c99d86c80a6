"""Merging one file when no other may be written, as git asks of a merge driver."""

from collections.abc import Callable

from agent_mem.model.entry import Entry
from agent_mem.model.locations import PURGED, place_of
from agent_mem.model.markdown.draft import Draft, Files
from agent_mem.model.markdown.reflow import with_old_layout
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.merge.file_merge import MergedFile, merge_file
from agent_mem.model.merge.join import stamp_edits_since
from agent_mem.model.merge.markdown_merge import rival_blocks
from agent_mem.model.merge.tree_merge import merge_trees

# Given an entry that one side took out of the file, and whether that side is ours: does it stand elsewhere?
WasMoved = Callable[[Entry, bool], bool]


def with_moved_edits_stamped(
    path: str, base: bytes | None, ours: bytes, theirs: bytes, ancestor_store: Callable[[], Files | None]
) -> tuple[bytes, bytes]:
    """Stamps hand edits to entries that both sides moved into this file, whose ancestor is in another file."""
    old, mine, other = (Version({path: data}) for data in (base, ours, theirs))
    rivals = [key for key in mine.differing(other) if mine.paths(key) and other.paths(key) and not old.paths(key)]
    if not rivals:
        return ours, theirs
    ancestors = Version(ancestor_store() or {})
    for key in rivals:
        for side in (mine, other):
            if (ancestor := ancestors.entry(key)) and (entry := side.entry(key)):
                side.documents[path].put(stamp_edits_since(ancestor, entry, 0))
    return mine.documents[path].render().encode(), other.documents[path].render().encode()


def merge_alone(
    path: str,
    base: bytes | None,
    ours: bytes,
    theirs: bytes,
    purged: bytes = b"",
    was_moved: WasMoved = lambda entry, by_us: False,
) -> MergedFile:
    """Every entry stays in this file, whatever its state: readers join it with any other copy."""
    merged = merge_file(path, base, ours, theirs)
    if merged.rival is not None:
        return merged
    if base is None:
        merged = merged._replace(overlaps=rival_blocks(path, ours, theirs))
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
        by_us = not mine.paths(key)
        if by_us == (not other.paths(key)) or key[1] in purged_ids:
            continue
        left, was = (other if by_us else mine).entry(key), old.entry(key)
        if left and was and with_old_layout(was, left, str.split) == was and was_moved(left, by_us):
            document.remove(left.id)
        elif left and not document.copies(left.id):
            document.put(left)
    return merged._replace(content=document.render().encode())
