"""Finds the entries that differ between two versions of a set of files."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.encoding import decode_markdown
from agent_mem.model.entry import Entry
from agent_mem.model.locations import place_of
from agent_mem.model.markdown.blocks import Block
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.parts import common_parts, has_all_ids, with_parts_replaced
from agent_mem.model.markdown.reflow import is_wrapped_entry
from agent_mem.model.merge.join import merge_all_copies

# An entry is identified by its layer and its id.
Key = tuple[str, str]
_ENTRY_OPENERS = (b"\n- [2", b"\n### [2")


class Version:
    """The entries in one version of a set of files. Each is parsed only on demand, since most never change."""

    def __init__(self, files: Mapping[str, bytes | None], *others: "Version") -> None:
        """A file that one of `others` has too is not parsed again. Neither version may then be edited."""
        self.documents: dict[str, Document] = {}
        self.unreadable: set[str] = set()
        self._files = files
        # These are the files of each entry, by layer and id. Most entries of a file share one tuple.
        self._paths: dict[str, dict[str, tuple[str, ...]]] = {}
        for path, data in files.items():
            place = place_of(path)
            if data is None or not place.holds_entries:
                continue
            parsed = (other.documents.get(path) for other in others if other._files.get(path) == data)
            try:
                self.documents[path] = document = next(parsed, None) or Document(path, decode_markdown(data, path))
            except AmemError:
                self.unreadable.add(path)
                continue
            paths, only_here = self._paths.setdefault(place.layer, {}), (path,)
            for block in document.blocks:
                if block.id:
                    paths[block.id] = paths[block.id] + only_here if block.id in paths else only_here

    def __iter__(self) -> Iterator[Key]:
        return ((layer, entry_id) for layer, paths in self._paths.items() for entry_id in paths)

    def paths(self, key: Key) -> list[str]:
        """Returns the path of each copy of the entry."""
        return list(self._paths.get(key[0], {}).get(key[1], ()))

    def _copies(self, key: Key) -> list[tuple[str, Block]]:
        paths = dict.fromkeys(self.paths(key))
        return [(path, block) for path in paths for block in self.documents[path].blocks_of(key[1])]

    def entry(self, key: Key) -> Entry | None:
        """Returns the entry with all its copies merged, or None if this version lacks it."""
        if not (copies := self._copies(key)):
            return None
        live = (block for path, block in copies if len(copies) > 1 and place_of(path).state == "live")
        is_wrapped = any(not block.twins and is_wrapped_entry(block.raw) for block in live)
        return merge_all_copies(
            (self.documents[path].read(block) for path, block in copies), has_wrapped_copy=is_wrapped
        )

    def differing(self, other: "Version") -> list[Key]:
        """Returns the keys of the entries whose text or file differs. They are in file order, with `other`'s first."""
        keys = chain(other, (key for key in self if not other.paths(key)))
        return [key for key in keys if self._raw_copies(key) != other._raw_copies(key)]

    def _raw_copies(self, key: Key) -> list[tuple[str, str]]:
        return [(path, block.raw) for path, block in self._copies(key)]


class Difference(NamedTuple):
    layer: str
    before: Entry | None
    after: Entry | None


def differing_lines(old: bytes | None, new: bytes | None) -> tuple[bytes | None, bytes | None]:
    """Trims the entries that two versions of a file share, as far as that is quick, to save parsing them."""
    if not old or not new:
        return old, new
    rest = [
        with_parts_replaced(data, dict.fromkeys(spans, b""))
        for data, spans in zip((old, new), common_parts(old, new), strict=True)
    ]
    if not all(map(has_all_ids, rest)):
        return old, new
    old, new = rest
    prefix_length = _common_prefix_length(old, new)
    suffix_length = _common_prefix_length(old[prefix_length:][::-1], new[prefix_length:][::-1])
    start = max(old.rfind(opener, 0, prefix_length) for opener in _ENTRY_OPENERS) + 1
    ends = [at for opener in _ENTRY_OPENERS if (at := old.find(opener, len(old) - suffix_length)) >= 0]
    cut = len(old) - min(ends) - 1 if ends else 0
    return old[start : len(old) - cut], new[start : len(new) - cut]


def _common_prefix_length(one: bytes, other: bytes) -> int:
    """Returns the length of the common prefix, found by binary search."""
    return bisect_left(range(1, len(one) + 1), True, key=lambda length: not other.startswith(one[:length]))


def compare(before: Version, after: Version, ids: Container[str] | None = None) -> list[Difference]:
    """Returns the entries that were added, changed or removed. `ids` limits the comparison to those entries."""
    keys = (key for key in before.differing(after) if ids is None or key[1] in ids)
    pairs = (Difference(key[0], before.entry(key), after.entry(key)) for key in keys)
    return [pair for pair in pairs if pair.before != pair.after]
