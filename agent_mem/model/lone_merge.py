"""Merging one file when no other may be written, as git asks of a merge driver."""

from collections.abc import Callable

from agent_mem.model.comparison import Version
from agent_mem.model.draft import Draft
from agent_mem.model.entry import Entry
from agent_mem.model.file_merge import MergedFile, merge_file
from agent_mem.model.layout import rival_blocks
from agent_mem.model.places import PURGED, place_of
from agent_mem.model.tree_merge import merge_trees

# Given an entry that one side took out of the file, and whether that side is ours: does it stand elsewhere?
WasMoved = Callable[[Entry, bool], bool]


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
        left = (other if by_us else mine).entry(key)
        if left and left == old.entry(key) and was_moved(left, by_us):
            document.remove(left.id)
        elif left and not document.copies(left.id):
            document.put(left)
    return merged._replace(content=document.render().encode())
