"""Undoing what a Markdown formatter did to entries, where it changed their layout and kept their words."""

import re
from functools import reduce

from agent_mem.model.encoding import plain
from agent_mem.model.markdown.blocks import Block
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.entry_syntax import write_entry
from agent_mem.model.markdown.front_matter import with_front_matter_restored
from agent_mem.model.markdown.reflow import unwrapped, with_old_layout, without_layout

_FORMATTER_THRESHOLD = 2


def unformatted(path: str, earlier: str, text: str, *, is_formatted: bool = False) -> str:
    """Returns `text` with its entries laid out as in `earlier`. Other prose stays.

    Unless `is_formatted` says so, the text itself has to show that a formatter was at work.
    """
    document, old = Document(path, restored := with_front_matter_restored(text)), Document(path, earlier)
    old_raws = {block.raw for block in old.blocks}
    changed = [pair for pair in _with_following_prose(document) if pair[0].raw not in old_raws]
    if not changed:
        return restored
    originals = {_words_of(*pair): pair for pair in _with_following_prose(old)}
    reflowed = [block for block, _ in changed if _is_reflowed(block)]
    laid_out_anew = [
        (pair, original)
        for pair in changed
        if (original := originals.get(_words_of(*pair)))
        and (_is_reflowed(pair[0]) or document.read(pair[0]) != old.read(original[0]))
    ]
    # One entry with other spacing or one more backslash is more likely an edit by hand.
    is_joined = any(re.match(r".*<!-- id:.*--> \S", pair[0].raw) for pair, _ in laid_out_anew)
    if not (is_formatted or restored != text or reflowed or is_joined or len(laid_out_anew) >= _FORMATTER_THRESHOLD):
        return text
    for pair, original in laid_out_anew:
        for block, old_block in zip(pair, original, strict=True):
            block.raw = plain(old_block.raw).replace("\n", document.newline)
        if not pair[0].raw.endswith("\n"):
            pair[0].raw += document.newline
    done = {id(pair[0]) for pair, _ in laid_out_anew}
    for block, _ in changed:
        if id(block) not in done and not block.twins:
            entry = document.read(block)
            kept = reduce(lambda new, was: with_old_layout(was, new), old.copies(block.id), entry)
            if kept != entry or _is_reflowed(block):
                block.raw = write_entry(kept).replace("\n", document.newline)
    return "".join(block.raw for block in document.blocks)


def _is_reflowed(block: Block) -> bool:
    """Such an entry is written anew, since older releases would misread it."""
    return not block.twins and unwrapped(plain(block.raw)) != plain(block.raw)


def _with_following_prose(document: Document) -> list[tuple[Block, Block]]:
    """A formatter removes the indent that ends a lesson, so an entry is compared together with the prose after it."""
    blocks: list[Block] = []
    for block, following in zip(document.blocks, [*document.blocks[1:], None], strict=False):
        blocks += [block, Block("")] if block.id and (not following or following.id) else [block]
    document.blocks = blocks
    return [(block, blocks[at + 1]) for at, block in enumerate(blocks) if block.id]


def _words_of(entry: Block, prose: Block) -> str:
    return without_layout(entry.raw + prose.raw)
