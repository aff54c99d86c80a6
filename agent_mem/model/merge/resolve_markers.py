"""Resolves git's conflict markers in a file, by recovering the conflicting versions and merging them."""

from collections.abc import Callable
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.encoding import bom_of, decode_markdown
from agent_mem.model.locations import CONFIG
from agent_mem.model.markdown.blocks import Block
from agent_mem.model.markdown.conflict_markers import find_conflicts
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.draft import Files
from agent_mem.model.markdown.front_matter import front_matter
from agent_mem.model.merge.file_merge import MergedFile
from agent_mem.model.merge.markdown_merge import Overlap, key_of, pieces_of
from agent_mem.model.merge.single_file_merge import merge_single_file, with_moved_edits_stamped

APPEND_ONLY, PREFER_OURS, KEEP_BOTH = "append-only", "prefer-ours", "keep-both"
DIVIDER = "--- merged ---"
_MAX_NESTING = 6


class Sides(NamedTuple):
    # This is None if the merge base is unknown.
    base: bytes | None
    ours: bytes
    theirs: bytes


def strategy_for(path: str) -> str:
    """Returns the npm tool's name for the way in which it resolved this file."""
    if path == CONFIG:
        return PREFER_OURS
    return APPEND_ONLY if path.startswith(("memory/", "archive/")) else KEEP_BOTH


def resolve_conflicts(
    path: str,
    data: bytes,
    recorded: Sides | None = None,
    depth: int = 0,
    ancestor_store: Callable[[], Files | None] = lambda: None,
) -> MergedFile:
    """Resolves the conflict markers in a file.

    `recorded` holds the versions in git's index. They are more exact than the markers, so they are used unless the file
    has been edited since. `ancestor_store` returns the store's files at the merge base.
    """
    text = decode_markdown(data, path)
    if not find_conflicts(text):
        return MergedFile(data)
    if depth > _MAX_NESTING:
        raise AmemError(f"The conflict markers in {path} are nested too deeply.", "Mend that file in an editor.")
    sides = recorded if recorded and not depth and _is_as_git_left_it(text, recorded) else _sides_of(text)
    # Markers that someone once committed end up nested inside newer ones, so each side is resolved first.
    base, ours, theirs = (side and resolve_conflicts(path, side, depth=depth + 1).content for side in sides)
    merged = merge_single_file(
        path, base, *with_moved_edits_stamped(path, base, ours or b"", theirs or b"", ancestor_store)
    )
    if merged.overlaps and merged.content and strategy_for(path) == KEEP_BOTH:
        return merged._replace(content=_with_dividers(path, merged.content.decode(), list(merged.overlaps)).encode())
    return merged


def _split_at_conflicts(text: str) -> list[tuple[str | None, str, str]]:
    """Splits the text into parts, each as (base, ours, theirs). Outside a conflict, the three are the same."""

    def next_line(marker: int) -> int:
        return text.find("\n", marker) + 1 or len(text)

    parts: list[tuple[str | None, str, str]] = []
    position = 0
    for start, base, middle, end in sorted(find_conflicts(text)):
        ancestor = None if base == middle else text[next_line(base) : middle]
        parts += [(text[position:start],) * 3, (ancestor, text[next_line(start) : base], text[next_line(middle) : end])]
        position = next_line(end)
    return [*parts, (text[position:],) * 3]


def _sides_of(text: str) -> Sides:
    """Rebuilds the three versions of a file from its conflict markers.

    If any conflict lacks its base, the whole base is None. An entry cut short in a partial base would look as if both
    sides had edited it.
    """
    base, ours, theirs = zip(*_split_at_conflicts(text), strict=True)
    return Sides(None if None in base else "".join(base).encode(), "".join(ours).encode(), "".join(theirs).encode())


def _is_as_git_left_it(text: str, recorded: Sides) -> bool:
    """Whether the file's lines match the recorded versions, which means that nobody has edited it since the merge."""
    base, ours, theirs = (set((side or b"").splitlines()) for side in recorded)
    shown = {line for side in _sides_of(text)[1:] for line in (side or b"").splitlines()}
    allowed = ours | theirs
    required = (ours & theirs) | (allowed - base)
    return required <= shown <= allowed


def _with_dividers(path: str, text: str, overlaps: list[Overlap]) -> str:
    """Inserts the npm tool's divider line between the two versions of each overlap."""
    document = Document(path, text)
    newline = document.newline
    blocks = [Block(text[: front_matter(text).end] or bom_of(text))]
    their_versions: set[str] = set()
    for block in pieces_of(path, text):
        key = key_of(block)
        if key in their_versions:
            their_versions.clear()
            block.raw = newline + DIVIDER + newline * 2 + block.raw.lstrip("\r\n")
        their_versions |= {pair.theirs for pair in overlaps if pair.ours == key}
        blocks.append(block)
    document.rearrange(blocks)
    return document.render()
