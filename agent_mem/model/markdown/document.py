"""Edits a Markdown file entry by entry, and leaves all its other bytes as they are."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from agent_mem.model.encoding import BOM, newline_of
from agent_mem.model.entry import Entry
from agent_mem.model.locations import place_of
from agent_mem.model.markdown.blocks import SEPARATOR, Block, split_blocks
from agent_mem.model.markdown.entry_syntax import read_entry, write_entry
from agent_mem.model.markdown.prose import is_content_block, paragraphs

# A merge reads the same text in several versions, one after the other.
_read_entry = lru_cache(maxsize=8)(read_entry)


def appended(entry: Entry, last_line: str, newline: str) -> str:
    """Returns the text to append in order to add `entry` to a file that ends in `last_line`."""
    gap = "" if last_line.endswith("\n") or not last_line else "\n"
    # Bullets stay in one list; anything else is set off by a blank line.
    if last_line.strip() and (entry.is_lesson or not last_line.startswith(("- ", " "))):
        gap += "\n"
    return (gap + write_entry(entry)).replace("\n", newline)


def last_line_of(text: str) -> str:
    return text[text.rfind("\n", 0, len(text) - 1) + 1 :]


class Document:
    """A parsed file of the store, held as a list of blocks."""

    def __init__(self, path: str, text: str) -> None:
        self.place = place_of(path)
        self.newline = newline_of(text)
        self.rearrange(split_blocks(text) if self.place.holds_entries else [Block(text)])
        self._edited = False

    def rearrange(self, blocks: list[Block]) -> None:
        """Replaces the document's blocks with these, which may come from other versions of the file."""
        self.blocks = blocks
        self._by_id: dict[str, list[Block]] = {}
        self._twins: dict[str, list[Block]] = {}
        self._edited = True
        for block in blocks:
            if block.id:
                self._by_id.setdefault(block.id, []).append(block)
            if block.twins:
                self._twins.setdefault(block.twins, []).append(block)

    def read(self, block: Block) -> Entry:
        return _read_entry(block.raw, block.id, self.place)

    def entries(self) -> Iterator[Entry]:
        return (self.read(block) for block in self.blocks if block.id)

    def copies(self, entry_id: str) -> list[Entry]:
        """Returns every entry in the file that has this id."""
        return [self.read(block) for block in self.blocks_of(entry_id)]

    def blocks_of(self, entry_id: str) -> list[Block]:
        return list(self._by_id.get(entry_id, ()))

    def change_id(self, block: Block, entry_id: str) -> None:
        """Gives the block a new id, which makes it a separate entry in the same position."""
        entry = self.read(block)._replace(id=entry_id)
        self._by_id[block.id] = [other for other in self._by_id[block.id] if other is not block]
        if not self._by_id[block.id]:
            del self._by_id[block.id]
        self._by_id.setdefault(entry_id, []).append(block)
        block.id, block.raw = entry_id, self._entry_markdown(entry)

    def prose(self) -> str:
        return "".join(block.raw for block in self.blocks if not block.id)

    def statements(self) -> list[str]:
        """Returns the blocks of prose that have content, leaving out front matter and headings."""
        return [block.strip() for block in paragraphs(self.prose()) if is_content_block(block)]

    def is_bare(self) -> bool:
        """Whether nothing is left but front matter and headings."""
        return not self._by_id and not self.statements()

    def put(self, entry: Entry) -> None:
        """Replaces the entry in place, and removes any duplicates of it. A new entry is added at the end."""
        self._edited = True
        if entry.id not in self._by_id:
            self._append(entry)
            return
        first, *others = self._by_id[entry.id]
        self._by_id[entry.id] = [first]
        for block in others:
            self._clear(block)
        if self.read(first) != entry:
            self.write_derived_id(first)
            first.raw = self._entry_markdown(entry)

    def remove(self, entry_id: str) -> None:
        for block in self._by_id.pop(entry_id, ()):
            self._clear(block)

    def write_derived_id(self, block: Block) -> None:
        """Writes a derived id into the block's text, so that the id survives an edit.

        The block's twins get theirs written too, because their derived ids depend on how many twins come before them.
        """
        for twin in self._twins.pop(block.twins, ()):
            twin.raw, twin.twins = self._entry_markdown(self.read(twin)), ""

    def render(self) -> str:
        return "".join(block.raw for block in (self._tidied_blocks() if self._edited else self.blocks))

    def _entry_markdown(self, entry: Entry) -> str:
        """Returns the entry as Markdown, with this file's line ends."""
        return write_entry(entry).replace("\n", self.newline)

    def _append(self, entry: Entry) -> None:
        while self.blocks and not self.blocks[-1].raw:
            self.blocks.pop()
        last_line = last_line_of(self.blocks[-1].raw) if self.blocks else ""
        addition = appended(entry, last_line, self.newline)
        block = Block(addition.lstrip("\r\n"), entry.id)
        gap = addition[: -len(block.raw)]
        if gap and not last_line.endswith("\n"):
            self.blocks[-1].raw += self.newline
            gap = gap.removeprefix(self.newline)
        self.blocks += [Block(gap), block] if gap else [block]
        self._by_id[entry.id] = [block]

    def _clear(self, block: Block) -> None:
        """Empties a block. `render` then leaves it out."""
        self._edited = True
        if len(self._twins.get(block.twins, ())) > 1:
            self.write_derived_id(block)
        self._twins.pop(block.twins, None)
        block.raw = block.id = block.twins = ""

    def _tidied_blocks(self) -> list[Block]:
        """Returns the blocks with their spacing repaired after edits.

        Removals leave no runs of blank lines, and no prose becomes part of the entry above it.
        """
        blocks: list[Block] = []
        after_removal = False
        for block in self.blocks:
            if not block.raw:
                after_removal = True
                continue
            previous = blocks[-1] if blocks else None
            if block.id or not previous or previous.id:
                blocks.append(block if block.id else Block(block.raw))
            elif after_removal and not previous.raw.strip(" \r\n"):
                previous.raw = block.raw
            elif after_removal and previous.raw.endswith(self.newline * 2):
                previous.raw += block.raw.lstrip("\r\n")
            else:
                previous.raw += block.raw
            after_removal = False
        for block, following in pairwise(blocks):
            if not block.raw.endswith(("\n", BOM)):
                block.raw += self.newline
            if block.id and not following.id and following.raw.strip():
                self._keep_apart(block, following)
        return blocks

    def _keep_apart(self, entry: Block, prose: Block) -> None:
        """Makes sure that the prose is not parsed as part of the entry above it."""

        def entry_absorbs_prose() -> bool:
            return split_blocks(entry.raw + prose.raw)[0].raw != entry.raw

        if entry_absorbs_prose():
            self.write_derived_id(entry)
        if entry_absorbs_prose():
            prose.raw = SEPARATOR + self.newline + prose.raw
