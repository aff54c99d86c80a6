"""Three-way merge of one Markdown file: its prose block by block, and where its entries stand.

What the entries say is not settled here: the caller puts each one's join afterwards.
"""

from collections import Counter
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from agent_mem.model.encoding import BOM, lenient_text, plain
from agent_mem.model.markdown.blocks import SEPARATOR, Block, is_heading
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.front_matter import front_matter, merged_front_matter
from agent_mem.model.markdown.prose import paragraphs, says_something

_MOST_PAIRS = 20_000


class Overlap(NamedTuple):
    """Two versions of a block that both sides changed. Both are kept."""

    ours: str
    theirs: str


class _Added(NamedTuple):
    """What a side added from one slot up to the next block that it kept."""

    slot: int
    # The last slot at which each key was added. The slots of one stretch share it, which keeps a merge linear.
    said: dict[str, int]
    last_block: str

    def says(self, key: str) -> bool:
        return key in self.said and self.said[key] >= self.slot


class _Side:
    """A version as edits to the ancestor's blocks: which of them it kept, and what follows each."""

    def __init__(self, blocks: list[Block], ancestor: list[str]) -> None:
        self.kept: dict[int, Block] = {}
        self.following: dict[int, list[Block]] = {}
        self.replacements: dict[int, str] = {}
        keys = _keys(blocks)
        slots: list[tuple[int, bool]] = []
        for edit, first, last, start, end in _matcher(ancestor, keys).get_opcodes():
            if edit == "equal":
                slots += [(slot, True) for slot in range(first, last)]
                continue
            slots += [(last - 1, False)] * (end - start)
            if edit == "replace":
                self.replacements |= {at: keys[min(start + at - first, end - 1)] for at in range(first, last)}
        slot, remaining = -1, iter(slots)
        for block in blocks:
            is_kept = False
            if key_of(block):
                slot, is_kept = next(remaining)
            if is_kept:
                self.kept[slot] = block
            else:
                self.following.setdefault(slot, []).append(block)
        # What replaced several blocks follows the last of them, but stands in the place of each.
        self.added_at: dict[int, _Added] = {}
        said: dict[str, int] = {}
        final = ""
        for slot in reversed(range(-1, len(ancestor))):
            for block in reversed(self.following.get(slot, ())):
                said.setdefault(key_of(block), slot)
                final = final or block.raw
            self.added_at[slot] = _Added(slot, said, final)
            if slot in self.kept:
                said, final = {}, ""


def key_of(block: Block) -> str:
    """What a block of prose says, however it was saved. Empty for an entry or a gap."""
    text = "" if block.id else plain(block.raw).strip()
    return "" if text == SEPARATOR else text


def _keys(blocks: list[Block]) -> list[str]:
    return list(filter(None, map(key_of, blocks)))


def _matcher(old: list[str], new: list[str]) -> "SequenceMatcher[str]":
    # Weighing every repeated block takes quadratic time, which only a few repeats can afford.
    counts = Counter(new)
    return SequenceMatcher(None, old, new, autojunk=sum(counts[key] for key in old) > _MOST_PAIRS)


def pieces_of(path: str, text: str) -> list[Block]:
    """Entries, and prose cut into its blocks. The front matter is left out."""
    found: list[Block] = []
    for block in Document(path, text[front_matter(text).end :].removeprefix(BOM)).blocks:
        found += [block] if block.id else map(Block, paragraphs(block.raw))
    return found


def merge_layout(path: str, base: str | None, ours: str | None, theirs: str | None) -> tuple[str | None, list[Overlap]]:
    """None stands for no file. A side that removed the file removed what it said, but not its headings."""
    if theirs in (base, ours):
        return ours, []
    if ours == base:
        return theirs, []
    if ours is None or theirs is None:
        frame = (block.raw for block in pieces_of(path, base or "") if not block.id and not says_something(block.raw))
        emptied = (base or "")[: front_matter(base or "").end] + "".join(frame)
        ours, theirs = (emptied if text is None else text for text in (ours, theirs))
    our_blocks, their_blocks = pieces_of(path, ours), pieces_of(path, theirs)
    base_blocks = pieces_of(path, base or "")
    ancestor = _keys(base_blocks) if base is not None else _in_common(_keys(our_blocks), _keys(their_blocks))
    mine, other = _Side(our_blocks, ancestor), _Side(their_blocks, ancestor)
    placed = {block.id for block in (*our_blocks, *base_blocks)}
    document = Document(path, ours)
    blocks = [Block(merged_front_matter(base or "", ours, theirs))]
    for slot in range(-1, len(ancestor)):
        if slot in mine.kept and slot in other.kept:
            blocks.append(mine.kept[slot])
        blocks += mine.following.get(slot, ())
        for block in _additions(mine.added_at[slot], other.following.get(slot, []), placed):
            blocks.append(Block(plain(block.raw).replace("\n", document.newline), block.id, block.twins))
    for block in blocks[1:-1]:
        if not block.raw.endswith("\n"):
            block.raw += document.newline
    for above, below in pairwise(blocks[1:]):
        # Two paragraphs that never stood together must not run into one.
        if key_of(above) and key_of(below) and len(paragraphs(above.raw + below.raw)) == 1:
            below.raw = document.newline + below.raw
    document.rearrange(blocks)
    rewritten = (Overlap(text, other.replacements.get(at, text)) for at, text in mine.replacements.items())
    # A version of theirs that we already hold came by an earlier merge.
    held = set(_keys(our_blocks))
    return document.render(), list(dict.fromkeys(pair for pair in rewritten if pair.theirs not in held))


def rival_blocks(path: str, ours: bytes, theirs: bytes) -> list[Overlap]:
    """With no ancestor to ask: where the two say different things in one place."""
    mine, other = (_keys(pieces_of(path, lenient_text(side))) for side in (ours, theirs))
    edits = _matcher(mine, other).get_opcodes()
    return [Overlap(mine[first], other[start]) for edit, first, _, start, _ in edits if edit == "replace"]


def _in_common(ours: list[str], theirs: list[str]) -> list[str]:
    return [key for at, _, size in _matcher(ours, theirs).get_matching_blocks() for key in ours[at : at + size]]


def _additions(ours: _Added, theirs: list[Block], placed: set[str]) -> list[Block]:
    """What they added at one place and we did not. Under a new heading of theirs, all is new."""
    additions, gap = [], []
    under_new_heading = False
    ours_is_list = ours.last_block.startswith("- ") and all(block.raw.startswith("- ") for block in theirs[1:2])
    for block in theirs:
        key = key_of(block)
        under_new_heading = under_new_heading or (is_heading(key) and not ours.says(key))
        if not key and not block.id:
            # Entries that both sides put under one blank line stay one list.
            gap = [block] * (block is not theirs[0] or not ours_is_list)
            continue
        if block.id not in placed if block.id else under_new_heading or not ours.says(key):
            additions += [*gap, block]
        gap = []
    return additions
