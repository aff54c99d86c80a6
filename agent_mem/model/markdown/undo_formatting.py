"""Undoes a Markdown formatter's changes to entries, where it changed their layout but not their words."""

import re
from functools import reduce

from agent_mem.model.encoding import plain
from agent_mem.model.markdown.blocks import Block
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.entry_syntax import write_entry
from agent_mem.model.markdown.front_matter import with_front_matter_restored
from agent_mem.model.markdown.reflow import unwrapped, with_old_layout, without_layout

_MIN_REFORMATTED_ENTRIES = 2


def unformatted(path: str, earlier: str, text: str, *, is_formatted: bool = False) -> str:
    """Returns `text` with its entries laid out as they were in `earlier`. Other prose is left as it is.

    Nothing is undone unless the text shows signs of a formatter, or the caller sets `is_formatted`.
    """
    restored = with_front_matter_restored(text)
    document, old = Document(path, restored), Document(path, earlier)
    old_raws = {block.raw for block in old.blocks}
    changed = [pair for pair in _with_following_prose(document) if pair[0].raw not in old_raws]
    if not changed:
        return restored
    originals = {_words_of(*pair): pair for pair in _with_following_prose(old)}
    reflowed = [block for block, _ in changed if _is_reflowed(block)]
    reformatted = [
        (pair, original)
        for pair in changed
        if (original := originals.get(_words_of(*pair)))
        and (_is_reflowed(pair[0]) or document.read(pair[0]) != old.read(original[0]))
    ]
    is_joined = any(re.match(r".*<!-- id:.*--> \S", pair[0].raw) for pair, _ in reformatted)
    # A single entry with different spacing or an extra backslash was more likely edited by hand.
    if not (is_formatted or restored != text or reflowed or is_joined or len(reformatted) >= _MIN_REFORMATTED_ENTRIES):
        return text
    for pair, original in reformatted:
        for block, old_block in zip(pair, original, strict=True):
            block.raw = plain(old_block.raw).replace("\n", document.newline)
        if not pair[0].raw.endswith("\n"):
            pair[0].raw += document.newline
    restored_blocks = {id(pair[0]) for pair, _ in reformatted}
    for block, _ in changed:
        if id(block) not in restored_blocks and not block.twins:
            entry = document.read(block)
            kept = reduce(lambda new, old_entry: with_old_layout(old_entry, new), old.copies(block.id), entry)
            if kept != entry or _is_reflowed(block):
                block.raw = write_entry(kept).replace("\n", document.newline)
    return "".join(block.raw for block in document.blocks)


def _is_reflowed(block: Block) -> bool:
    """Whether a formatter rewrapped the entry. Such an entry must be rewritten, as older releases would misread it."""
    return not block.twins and unwrapped(plain(block.raw)) != plain(block.raw)


def _with_following_prose(document: Document) -> list[tuple[Block, Block]]:
    """Pairs each entry with the prose after it, adding an empty block to the document where there is none.

    They are compared together, because a formatter removes the indentation that shows where a lesson ends.
    """
    blocks: list[Block] = []
    for block, following in zip(document.blocks, [*document.blocks[1:], None], strict=False):
        blocks.append(block)
        if block.id and (not following or following.id):
            blocks.append(Block(""))
    document.blocks = blocks
    return [(block, blocks[at + 1]) for at, block in enumerate(blocks) if block.id]


def _words_of(entry: Block, prose: Block) -> str:
    return without_layout(entry.raw + prose.raw)
