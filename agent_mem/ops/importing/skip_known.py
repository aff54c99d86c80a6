"""Cutting files from outside down to what this store has never had.

They come with no ancestor, so a plain merge would bring back each paragraph that we have since edited or removed.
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


def _masked(text: str) -> str:
    return redact(text).text


def _wording(block: Block) -> str:
    return plain(block.raw).strip()


class _Offer:
    """One of their files, against ours."""

    def __init__(self, store: Store, path: str, text: str, held: Version, purged: set[str]) -> None:
        self.path, self.text, self.is_ours_too = path, text, store.exists(path)
        self.document = Document(path, text)
        self.blocks = pieces_of(path, text)
        ours = store.lenient_text(path)
        # Our own share file has our text without its credentials.
        self.said = {
            key_of(block) for side in (ours, redacted_file(path, ours, _masked)) for block in pieces_of(path, side)
        }
        self.known: set[Block] = set()
        # By wording: what is old news if our history has it.
        self.doubtful: dict[str, list[Block]] = {}
        for block in self.blocks:
            if not block.id:
                if key_of(block) and key_of(block) not in self.said:
                    self.doubtful.setdefault(_wording(block), []).append(block)
                continue
            mine, theirs = held.entry((place_of(path).layer, block.id)), self.document.read(block)
            if block.id in purged or (mine and _holds(mine, theirs)):
                self.known.add(block)
            elif mine and mine.stamps == theirs.stamps:
                # A hand edit in a tracked store has no stamp.
                self.doubtful.setdefault(_wording(block), []).append(block)

    def see_older(self, data: bytes) -> None:
        text = plain(lenient_text(data))
        if any(wording in text for wording in self.doubtful):
            for block in pieces_of(self.path, text):
                self.known.update(self.doubtful.pop(_wording(block), ()))

    def rest(self) -> bytes | None:
        """None if nothing in it is new."""
        kept = [block for block in self.blocks if block not in self.known]
        is_news = any(block.id or (key_of(block) and key_of(block) not in self.said) for block in kept)
        if not is_news and (self.is_ours_too or self.known):
            return None
        if not self.known:
            return self.text.encode()
        self.document.rearrange([Block(self.text[: front_matter(self.text).end]), *self.blocks])
        # An id that comes from a place among twins must not shift.
        for twins in {block.twins: block for block in self.known if block.twins}.values():
            self.document.write_derived_id(twins)
        self.document.rearrange([self.document.blocks[0], *kept])
        return self.document.render().encode()


def _holds(mine: Entry, theirs: Entry) -> bool:
    if merge_copies(mine, theirs) == mine:
        return True
    masked = redacted_entry(mine, _masked)
    return merge_copies(masked, theirs) == masked


def only_news(store: Store, files: Files) -> Files:
    held = Version({path: store.read(path) for path in store.scan()})
    purged = store.purged_ids()
    offers = {path: _Offer(store, path, (data or b"").decode(), held, purged) for path, data in files.items()}
    if any(offer.doubtful for offer in offers.values()) and read_head(store).commit:
        with History(store) as history:
            for revision in history.own_line():
                for path, (_, blob) in history.changes(revision).items():
                    if blob and path in offers and offers[path].doubtful:
                        offers[path].see_older(history.blob(blob) or b"")
    return {path: rest for path, offer in offers.items() if (rest := offer.rest()) is not None}
