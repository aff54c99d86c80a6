"""Three-way merge of one file of any type. The fields of its entries are merged separately, in `join.py`."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.encoding import decode_markdown
from agent_mem.model.locations import CONFIG, OVERLAPS, PURGED
from agent_mem.model.merge.markdown_merge import Overlap, merge_layout

_PROSE_EXTENSIONS = (".md", ".markdown", ".txt")


class MergedFile(NamedTuple):
    content: bytes | None
    overlaps: Sequence[Overlap] = ()
    # This holds their version of the file if the two could not be merged.
    unmerged_theirs: bytes | None = None


def merge_file(path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> MergedFile:
    """Merges two versions of a file, given their merge base. None means that the file does not exist."""
    if path == PURGED:
        return MergedFile(_union_of_lines(ours, theirs))
    if theirs in (base, ours):
        return MergedFile(ours)
    if ours == base and path != CONFIG:
        return MergedFile(theirs)
    if path == OVERLAPS:
        return MergedFile(_union_of_lines(ours, theirs))
    try:
        old, mine, other = (None if data is None else decode_markdown(data, path) for data in (base, ours, theirs))
        if path == CONFIG:
            return MergedFile(_merged_config(old, mine, other).encode())
        if path.lower().endswith(_PROSE_EXTENSIONS):
            text, overlaps = merge_layout(path, old, mine, other)
            return MergedFile(None if text is None else text.encode(), overlaps)
    except AmemError:
        pass  # A file that cannot be parsed is treated like a binary one.
    if ours is None or theirs is None:
        return MergedFile(ours or theirs)
    return MergedFile(ours, unmerged_theirs=theirs)


def _union_of_lines(ours: bytes | None, theirs: bytes | None) -> bytes | None:
    mine, other = (set((data or b"").splitlines()) for data in (ours, theirs))
    if other <= mine:
        return ours
    return theirs if mine <= other else b"".join(line + b"\n" for line in sorted(mine | other))


def _merged_config(base: str | None, ours: str | None, theirs: str | None) -> str:
    """Merges the settings key by key. If both sides changed a key, our value wins."""
    from agent_mem.model.markdown.config_text import read_values, with_values

    old, mine, other = (read_values(text or "") for text in (base, ours, theirs))
    # The npm tool kept the active branch in this file, and a teammate's active branch must not replace ours.
    if theirs and ours in (None, base) and other.get("branch", "main") == mine.get("branch", "main"):
        return theirs
    other.pop("branch", None)
    their_changes = {key: value for key, value in other.items() if mine.get(key) == old.get(key) != value}
    return with_values(ours or "", their_changes) if their_changes else ours or ""
