"""Three-way merge of one Markdown file: its prose, block by block, and the positions of its entries.

The fields of the entries are not merged here. The caller merges each entry afterwards, and puts it in the file.

A "key" is the normalised text of a block of prose. A "slot" is the index of a block of prose in the merge base, and
slot -1 is the start of the file.
"""

from collections import Counter
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from agent_mem.model.encoding import BOM, lenient_text, plain
from agent_mem.model.markdown.blocks import SEPARATOR, Block, is_heading
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.front_matter import front_matter, merged_front_matter
from agent_mem.model.markdown.prose import is_content_block, paragraphs

_MAX_MATCHING_PAIRS = 20_000


class Overlap(NamedTuple):
    """Two versions of a block that both sides changed. Both are kept."""

    ours: str
    theirs: str


class _Added(NamedTuple):
    """The blocks that one side added between a slot and the next block that it kept."""

    slot: int
    # The last slot at which each key was added. All slots between two kept blocks share this dictionary, which keeps
    # the merge linear in time.
    last_slot_of: dict[str, int]
    last_block: str

    def contains(self, key: str) -> bool:
        return key in self.last_slot_of and self.last_slot_of[key] >= self.slot


class _Side:
    """One side's version as edits to the merge base: the blocks that it kept, and what it added after each."""

    def __init__(self, blocks: list[Block], ancestor: list[str]) -> None:
        self.kept: dict[int, Block] = {}
        self.following: dict[int, list[Block]] = {}
        # The key of the block that replaced each slot's block.
        self.replacements: dict[int, str] = {}
        keys = _keys(blocks)
        # For each block of prose on this side: its slot, and whether it is the merge base's own block.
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
        # Text that replaced several blocks is attached to the last of them, but counts as added at each of their slots.
        self.added_at: dict[int, _Added] = {}
        last_slot_of: dict[str, int] = {}
        last_block = ""
        for slot in reversed(range(-1, len(ancestor))):
            for block in reversed(self.following.get(slot, ())):
                last_slot_of.setdefault(key_of(block), slot)
                last_block = last_block or block.raw
            self.added_at[slot] = _Added(slot, last_slot_of, last_block)
            if slot in self.kept:
                last_slot_of, last_block = {}, ""


def key_of(block: Block) -> str:
    """Returns a block's prose without a BOM, CRs or surrounding space. The key of an entry or a gap is empty."""
    text = "" if block.id else plain(block.raw).strip()
    return "" if text == SEPARATOR else text


def _keys(blocks: list[Block]) -> list[str]:
    return list(filter(None, map(key_of, blocks)))


def _matcher(old: list[str], new: list[str]) -> "SequenceMatcher[str]":
    # Matching repeated blocks takes quadratic time, so with many repeats `autojunk` skips the most common ones.
    counts = Counter(new)
    return SequenceMatcher(None, old, new, autojunk=sum(counts[key] for key in old) > _MAX_MATCHING_PAIRS)


def pieces_of(path: str, text: str) -> list[Block]:
    """Splits a file into entries and blocks of prose. The front matter is left out."""
    found: list[Block] = []
    for block in Document(path, text[front_matter(text).end :].removeprefix(BOM)).blocks:
        found += [block] if block.id else map(Block, paragraphs(block.raw))
    return found


def merge_layout(path: str, base: str | None, ours: str | None, theirs: str | None) -> tuple[str | None, list[Overlap]]:
    """Returns the merged text, and the blocks that both sides changed. None means that the file does not exist.

    If one side deleted the file, that counts as deleting its content but keeping its front matter and headings.
    """
    if theirs in (base, ours):
        return ours, []
    if ours == base:
        return theirs, []
    if (
        base
        and ours
        and theirs
        and 2 * len(theirs) < len(base)
        and (joined := _with_our_appends(path, base, ours, theirs))
    ):
        return joined, []
    if ours is None or theirs is None:
        headings = (
            block.raw for block in pieces_of(path, base or "") if not block.id and not is_content_block(block.raw)
        )
        emptied = (base or "")[: front_matter(base or "").end] + "".join(headings)
        ours, theirs = (emptied if text is None else text for text in (ours, theirs))
    our_blocks, their_blocks = pieces_of(path, ours), pieces_of(path, theirs)
    base_blocks = pieces_of(path, base or "")
    ancestor = _keys(base_blocks) if base is not None else _common_keys(_keys(our_blocks), _keys(their_blocks))
    mine, other = _Side(our_blocks, ancestor), _Side(their_blocks, ancestor)
    known_ids = {block.id for block in (*our_blocks, *base_blocks)}
    document = Document(path, ours)
    blocks = [Block(merged_front_matter(base or "", ours, theirs))]
    for slot in range(-1, len(ancestor)):
        if slot in mine.kept and slot in other.kept:
            blocks.append(mine.kept[slot])
        blocks += mine.following.get(slot, ())
        for block in _their_additions(mine.added_at[slot], other.following.get(slot, []), known_ids):
            blocks.append(Block(plain(block.raw).replace("\n", document.newline), block.id, block.twins))
    for block in blocks[1:-1]:
        if not block.raw.endswith("\n"):
            block.raw += document.newline
    for above, below in pairwise(blocks[1:]):
        # Two paragraphs that the merge made adjacent need a blank line, or they would become one.
        if key_of(above) and key_of(below) and len(paragraphs(above.raw + below.raw)) == 1:
            below.raw = document.newline + below.raw
    document.rearrange(blocks)
    rewritten = (Overlap(text, other.replacements.get(at, text)) for at, text in mine.replacements.items())
    # If our file already has their version of a block, an earlier merge added it, so it is not a new overlap.
    our_keys = set(_keys(our_blocks))
    return document.render(), list(dict.fromkeys(pair for pair in rewritten if pair.theirs not in our_keys))


def _with_our_appends(path: str, base: str, ours: str, theirs: str) -> str:
    """Returns their file with our new entries, or "" if we did more than append some.

    After their compaction, this spares parsing all the entries that left the file.
    """
    if not (ours.startswith(base) and base.endswith("\n")):
        return ""
    added = Document(path, ours[len(base) :])
    if added.prose().strip() or any(block.twins or f"id:{block.id}" in theirs for block in added.blocks if block.id):
        return ""
    document = Document(path, theirs)
    for entry in added.entries():
        document.put(entry)
    return document.render()


def conflicting_blocks(path: str, ours: bytes, theirs: bytes) -> list[Overlap]:
    """Returns the places where two versions of a file have different prose. It is for files with no merge base."""
    mine, other = (_keys(pieces_of(path, lenient_text(side))) for side in (ours, theirs))
    edits = _matcher(mine, other).get_opcodes()
    return [Overlap(mine[first], other[start]) for edit, first, _, start, _ in edits if edit == "replace"]


def _common_keys(ours: list[str], theirs: list[str]) -> list[str]:
    return [key for at, _, size in _matcher(ours, theirs).get_matching_blocks() for key in ours[at : at + size]]


def _their_additions(ours: _Added, theirs: list[Block], known_ids: set[str]) -> list[Block]:
    """Returns the blocks that they added at one slot and we did not. All prose under a new heading of theirs counts."""
    additions, gap = [], []
    under_new_heading = False
    continues_our_list = ours.last_block.startswith("- ") and all(block.raw.startswith("- ") for block in theirs[1:2])
    for block in theirs:
        key = key_of(block)
        under_new_heading = under_new_heading or (is_heading(key) and not ours.contains(key))
        if not key and not block.id:
            # If both sides added list items here, their leading blank line is dropped so that there is one list.
            gap = [] if block is theirs[0] and continues_our_list else [block]
            continue
        is_new = block.id not in known_ids if block.id else (under_new_heading or not ours.contains(key))
        if is_new:
            additions += [*gap, block]
        gap = []
    return additions
