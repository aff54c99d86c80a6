"""Detects and merges a file that was overwritten with an old copy of itself, as by an editor that had it open."""

import re
from collections.abc import Iterable

from agent_mem.model.encoding import lenient_text, plain
from agent_mem.model.entry import Entry
from agent_mem.model.markdown.blocks import SEPARATOR
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.draft import Draft
from agent_mem.model.markdown.undo_formatting import unformatted
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.merge.join import stamp_edits_since
from agent_mem.model.merge.tree_merge import merge_trees


def is_old_copy(document: Document, committed: Version, path: str, purged: set[str]) -> bool:
    """Whether the file has a purged entry, or an entry that has lost a stamp. No hand edit causes either."""
    blocks = committed.documents[path].blocks if path in committed.documents else ()
    unchanged = {block.raw for block in blocks}
    for block in document.blocks:
        if block.id and block.raw not in unchanged:
            newer = committed.entry((document.place.layer, block.id))
            if block.id in purged or (newer and _lacks_stamps(document.read(block), newer)):
                return True
    return False


def _lacks_stamps(copy: Entry, newer: Entry) -> bool:
    return any(copy.stamp_of(name) < stamp for name, stamp in newer.stamps)


def closest_version(data: bytes, versions: Iterable[bytes]) -> bytes:
    """Returns the version that the copy was most likely made from. `versions` come newest first."""

    def comments(content: bytes) -> set[bytes]:
        return set(re.findall(rb"<!-- (?:id:|note )[^<>]*-->", content))

    own_comments, own_words = comments(data), set(data.split())
    return min(
        versions,
        key=lambda version: (len(comments(version) ^ own_comments), len(set(version.split()) ^ own_words)),
        default=b"",
    )


def merge_old_copy(draft: Draft, path: str, origin: bytes, committed: bytes, other_paths: list[str], now: int) -> None:
    """Merges an old copy with the committed file, using `origin`, the version that it was made from, as the merge base.

    This keeps both what was committed since then and what was typed into the copy.
    """
    origin_text = lenient_text(origin)
    copy = Document(path, unformatted(path, f"{origin_text}\n{SEPARATOR}\n{committed.decode()}", draft.text(path)))
    earlier = Document(path, plain(origin_text))
    for entry in list(copy.entries()):
        for ancestor in earlier.copies(entry.id)[:1]:
            copy.put(stamp_edits_since(ancestor, entry, now))
    draft.write(path, committed)
    merge_trees(draft, {path: origin}, {path: copy.render().encode()}, other_paths)
