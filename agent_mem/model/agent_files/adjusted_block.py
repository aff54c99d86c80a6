"""Describes what one rule file's block should hold, given what it holds now."""

from collections.abc import Collection
from typing import NamedTuple

from agent_mem.model.agent_files.block_parser import parse_block
from agent_mem.model.agent_files.pinned_lines import checksums_of
from agent_mem.model.agent_files.rule_text import BlockContent


class Adjusted(NamedTuple):
    content: BlockContent
    # This part of the content must stay even if there is no room for it.
    required: BlockContent = BlockContent()
    # These are the ids of the unseen entries, and the checksums of the unseen pinned lines.
    unseen: Collection[str] = ()
    # This is the present block, if it may stay as it is as long as it has the right memory.
    present: str = ""

    def body(self, rebuilt: str) -> str:
        """Returns the present block if `rebuilt` has the same memory, and otherwise `rebuilt`."""
        if not self.present:
            return rebuilt
        old, new = parse_block(self.present), parse_block(rebuilt)
        return self.present if (old.pinned, old.entries) == (new.pinned, new.entries) else rebuilt


def names_in(content: BlockContent) -> set[str]:
    """Returns the ids of the entries and the checksums of the pinned lines."""
    return set(content.entries).union(*(checksums_of(file, text) for file, text in content.pinned.items()))
