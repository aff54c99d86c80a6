"""Removes from imported files everything that this store has, or once had.

The files come with no merge base, so a plain merge would bring back each paragraph that we have since edited or
removed.
"""

from agent_mem.model.encoding import lenient_text, plain
from agent_mem.model.entry import Entry
from agent_mem.model.locations import place_of
from agent_mem.model.markdown.blocks import Block
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.draft import Files
from agent_mem.model.markdown.front_matter import front_matter
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.merge.join import merge_copies
from agent_mem.model.merge.markdown_merge import key_of, pieces_of
from agent_mem.model.secrets.redact_file import redacted_entry, redacted_file
from agent_mem.model.secrets.redaction import redact
from agent_mem.store.history.head import read_head
from agent_mem.store.history.repository import History
from agent_mem.store.store import Store


def _redacted(text: str) -> str:
    return redact(text).text


def _block_text(block: Block) -> str:
    return plain(block.raw).strip()


class _IncomingFile:
    """One imported file, with its blocks compared against the store's version of that file."""

    def __init__(self, store: Store, path: str, text: str, current: Version, purged: set[str]) -> None:
        self.path, self.text = path, text
        self.exists_here = store.exists(path)
        self.document = Document(path, text)
        self.blocks = pieces_of(path, text)
        ours = store.lenient_text(path)
        # A share file that this store wrote has our text with credentials redacted, so that form counts as ours too.
        self.our_prose = {
            key_of(block) for side in (ours, redacted_file(path, ours, _redacted)) for block in pieces_of(path, side)
        }
        self.known: set[Block] = set()
        # These blocks, keyed by their text, are known only if an earlier version of our file had them.
        self.undecided: dict[str, list[Block]] = {}
        for block in self.blocks:
            if not block.id:
                if key_of(block) and key_of(block) not in self.our_prose:
                    self.undecided.setdefault(_block_text(block), []).append(block)
                continue
            mine, theirs = current.entry((place_of(path).layer, block.id)), self.document.read(block)
            if block.id in purged or (mine and _already_includes(mine, theirs)):
                self.known.add(block)
            elif mine and mine.stamps == theirs.stamps:
                # Hand edits in a tracked store are not stamped, so only the history shows which version is older.
                self.undecided.setdefault(_block_text(block), []).append(block)

    def check_old_version(self, data: bytes) -> None:
        """Marks as known the undecided blocks that are in `data`, an earlier version of our file."""
        text = plain(lenient_text(data))
        if any(wording in text for wording in self.undecided):
            for block in pieces_of(self.path, text):
                self.known.update(self.undecided.pop(_block_text(block), ()))

    def new_content(self) -> bytes | None:
        """Returns the file without its known blocks, or None if nothing in it is new."""
        kept = [block for block in self.blocks if block not in self.known]
        has_new_content = any(block.id or (key_of(block) and key_of(block) not in self.our_prose) for block in kept)
        if not has_new_content and (self.exists_here or self.known):
            return None
        if not self.known:
            return self.text.encode()
        self.document.rearrange([Block(self.text[: front_matter(self.text).end]), *self.blocks])
        # The derived ids of twins depend on their order in the file, so they are written out before any is removed.
        for twin in {block.twins: block for block in self.known if block.twins}.values():
            self.document.write_derived_id(twin)
        self.document.rearrange([self.document.blocks[0], *kept])
        return self.document.render().encode()


def _already_includes(mine: Entry, theirs: Entry) -> bool:
    """Whether merging their copy into ours would change nothing, either as ours is or with its credentials redacted."""
    if merge_copies(mine, theirs) == mine:
        return True
    redacted = redacted_entry(mine, _redacted)
    return merge_copies(redacted, theirs) == redacted


def without_known_content(store: Store, files: Files) -> Files:
    """Returns the files without the blocks that the store or its history has. A file with nothing new is left out."""
    current = Version({path: store.read(path) for path in store.scan()})
    purged = store.purged_ids()
    incoming = {
        path: _IncomingFile(store, path, (data or b"").decode(), current, purged) for path, data in files.items()
    }
    if any(file.undecided for file in incoming.values()) and read_head(store).commit:
        with History(store) as history:
            for revision in history.first_parents():
                for path, (_, blob) in history.changes(revision).items():
                    if blob and path in incoming and incoming[path].undecided:
                        incoming[path].check_old_version(history.blob(blob) or b"")
    return {path: content for path, file in incoming.items() if (content := file.new_content()) is not None}
