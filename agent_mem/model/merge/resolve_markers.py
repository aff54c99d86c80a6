"""The versions behind a file's conflict markers, and their merge."""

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
from agent_mem.model.merge.single_file_merge import merge_alone, with_moved_edits_stamped

APPEND_ONLY, PREFER_OURS, KEEP_BOTH = "append-only", "prefer-ours", "keep-both"
DIVIDER = "--- merged ---"
_DEEPEST = 6


class Sides(NamedTuple):
    # None where it is not known.
    base: bytes | None
    ours: bytes
    theirs: bytes


def strategy_for(path: str) -> str:
    """The npm tool's name for how it treated the file."""
    if path == CONFIG:
        return PREFER_OURS
    return APPEND_ONLY if path.startswith(("memory/", "archive/")) else KEEP_BOTH


def mend(
    path: str,
    data: bytes,
    recorded: Sides | None = None,
    depth: int = 0,
    ancestor_store: Callable[[], Files | None] = lambda: None,
) -> MergedFile:
    """`recorded` is what git's index holds of the conflict. It is more exact, unless the file was edited since."""
    text = decode_markdown(data, path)
    if not find_conflicts(text):
        return MergedFile(data)
    if depth > _DEEPEST:
        raise AmemError(f"The conflict markers in {path} are nested too deeply.", "Mend that file in an editor.")
    sides = recorded if recorded and not depth and _is_as_git_left_it(text, recorded) else _sides_of(text)
    # Markers that were once committed end up inside newer ones.
    base, ours, theirs = (side and mend(path, side, depth=depth + 1).content for side in sides)
    merged = merge_alone(path, base, *with_moved_edits_stamped(path, base, ours or b"", theirs or b"", ancestor_store))
    if merged.overlaps and merged.content and strategy_for(path) == KEEP_BOTH:
        return merged._replace(content=_divided(path, merged.content.decode(), list(merged.overlaps)).encode())
    return merged


def _parts(text: str) -> list[tuple[str | None, str, str]]:
    """The text in stretches, each as the ancestor, we and they have it."""

    def below(marker: int) -> int:
        return text.find("\n", marker) + 1 or len(text)

    parts: list[tuple[str | None, str, str]] = []
    done = 0
    for start, base, middle, end in sorted(find_conflicts(text)):
        ancestor = None if base == middle else text[below(base) : middle]
        parts += [(text[done:start],) * 3, (ancestor, text[below(start) : base], text[below(middle) : end])]
        done = below(end)
    return [*parts, (text[done:],) * 3]


def _sides_of(text: str) -> Sides:
    """With part of the ancestor missing there is none: an entry cut short in it would look edited on both sides."""
    base, ours, theirs = zip(*_parts(text), strict=True)
    return Sides(None if None in base else "".join(base).encode(), "".join(ours).encode(), "".join(theirs).encode())


def _is_as_git_left_it(text: str, recorded: Sides) -> bool:
    base, ours, theirs = (set((side or b"").splitlines()) for side in recorded)
    shown = {line for side in _sides_of(text)[1:] for line in (side or b"").splitlines()}
    return (ours & theirs) | ((ours | theirs) - base) <= shown <= ours | theirs


def _divided(path: str, text: str, overlaps: list[Overlap]) -> str:
    """With the npm tool's line between the two versions."""
    document = Document(path, text)
    newline = document.newline
    blocks = [Block(text[: front_matter(text).end] or bom_of(text))]
    awaited: set[str] = set()
    for block in pieces_of(path, text):
        key = key_of(block)
        if key in awaited:
            awaited.clear()
            block.raw = newline + DIVIDER + newline * 2 + block.raw.lstrip("\r\n")
        awaited |= {pair.theirs for pair in overlaps if pair.ours == key}
        blocks.append(block)
    document.rearrange(blocks)
    return document.render()
