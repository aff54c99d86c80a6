"""Three-way merge of one file of any type. What its entries say is left to the join."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.encoding import decode_markdown
from agent_mem.model.locations import CONFIG, OVERLAPS, PURGED
from agent_mem.model.merge.markdown_merge import Overlap, merge_layout

_PROSE_FILES = (".md", ".markdown", ".txt")


class MergedFile(NamedTuple):
    content: bytes | None
    overlaps: Sequence[Overlap] = ()
    # Their version, where the two cannot be made one.
    rival: bytes | None = None


def merge_file(path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> MergedFile:
    """None stands for no file."""
    if path == PURGED:
        return MergedFile(_united_lines(ours, theirs))
    if theirs in (base, ours):
        return MergedFile(ours)
    if ours == base and path != CONFIG:
        return MergedFile(theirs)
    if path == OVERLAPS:
        return MergedFile(_united_lines(ours, theirs))
    try:
        old, mine, other = (None if data is None else decode_markdown(data, path) for data in (base, ours, theirs))
        if path == CONFIG:
            return MergedFile(_merged_config(old, mine, other).encode())
        if path.lower().endswith(_PROSE_FILES):
            text, overlaps = merge_layout(path, old, mine, other)
            return MergedFile(None if text is None else text.encode(), overlaps)
    except AmemError:
        pass
    return MergedFile(ours or theirs) if ours is None or theirs is None else MergedFile(ours, rival=theirs)


def _united_lines(ours: bytes | None, theirs: bytes | None) -> bytes | None:
    mine, other = (set((data or b"").splitlines()) for data in (ours, theirs))
    if other <= mine:
        return ours
    return theirs if mine <= other else b"".join(line + b"\n" for line in sorted(mine | other))


def _merged_config(base: str | None, ours: str | None, theirs: str | None) -> str:
    """By key, ours on a tie."""
    from agent_mem.model.markdown.config_text import read_values, with_values

    old, mine, other = (read_values(text or "") for text in (base, ours, theirs))
    # The npm tool kept its active branch here, and that must not follow a teammate's.
    if theirs and ours in (None, base) and other.get("branch", "main") == mine.get("branch", "main"):
        return theirs
    other.pop("branch", None)
    taken = {key: value for key, value in other.items() if mine.get(key) == old.get(key) != value}
    return with_values(ours or "", taken) if taken else ours or ""
