"""A large file in which a one-line entry stands in for each part that a change will not touch.

Code that parses, edits or merges files works on an excerpt as on any file, and the parts are put back afterwards.
"""

import re
from collections.abc import Collection, Sequence

from agent_mem.model.ids import is_derived
from agent_mem.model.markdown.blocks import split_blocks
from agent_mem.model.markdown.parts import Span, common_parts, has_all_ids, part_spans, with_parts_replaced

_STAND_IN = b"- [1970-01-01 00:00] Part <!-- id:leftout%d -->"
_ANY_STAND_IN = rb"- \[1970-01-01 00:00\] Part <!-- id:leftout(\d+) -->\r?\n"
# For more ids than this, one pass over all of the file's ids is quicker than a search for each.
_MAX_SEARCHES = 8


class Excerpt:
    def __init__(self, whole: bytes, left_out: Sequence[Span] = ()) -> None:
        self.whole, self._left_out = whole, left_out
        newline = b"\r\n" if whole[: whole.find(b"\n") + 1].endswith(b"\r\n") else b"\n"
        stand_ins = {span: _STAND_IN % number + newline for number, span in enumerate(left_out)}
        self.data = with_parts_replaced(whole, stand_ins)

    def is_safe(self) -> bool:
        """Whether the excerpt's entries read as they do in the whole file, and none looks like a stand-in."""
        try:
            self.data.decode()
        except UnicodeDecodeError:
            return False
        return has_all_ids(self.data) and self.data.count(b"id:leftout") == len(self._left_out)

    def restored(self, edited: bytes | None) -> bytes | None:
        """Returns the whole file, given the excerpt as it was edited."""
        if not self._left_out:
            return edited
        if edited == self.data:
            return self.whole
        pieces, view = re.split(_ANY_STAND_IN, edited or b""), memoryview(self.whole)
        numbers = list(map(int, pieces[1::2]))
        if sorted(numbers) != list(range(len(self._left_out))):
            raise RuntimeError("an edit reached a part of the file that was left out")
        pieces[1::2] = [view[slice(*self._left_out[number])] for number in numbers]
        return b"".join(pieces)


def around_entries(data: bytes, ids: Collection[str]) -> Excerpt:
    """Returns an excerpt that has every copy of these entries."""
    spans, offsets = part_spans(data), _offsets_of(data, ids)
    found = [at for places in offsets.values() for at in places]
    excerpt = Excerpt(data, [(start, end) for start, end in spans[1:-1] if not any(start <= at < end for at in found)])
    may_be_unwritten = any(is_derived(entry_id) and not offsets[entry_id] for entry_id in ids)
    return excerpt if excerpt.is_safe() and (not may_be_unwritten or has_all_ids(data)) else Excerpt(data)


def _offsets_of(data: bytes, ids: Collection[str]) -> dict[str, list[int]]:
    offsets: dict[str, list[int]] = {entry_id: [] for entry_id in ids}
    if len(ids) > _MAX_SEARCHES:
        for found in re.finditer(rb"id:([0-9a-z]+)", data):
            offsets.get(found[1].decode(), []).append(found.start())
        return offsets
    for entry_id, places in offsets.items():
        while (at := data.find(b"id:" + entry_id.encode(), places[-1] + 1 if places else 0)) >= 0:
            places.append(at)
    return offsets


def around_differences(*versions: bytes) -> list[Excerpt]:
    """Returns an excerpt of each version of a file, without the parts that all of them have."""
    excerpts = list(map(Excerpt, versions, common_parts(*versions)))
    # Changed prose is merged by the prose around it, wherever in the file that is.
    is_enough = all(excerpt.is_safe() for excerpt in excerpts) and len({*map(_prose_of, excerpts)}) == 1
    return excerpts if is_enough else list(map(Excerpt, versions))


def _prose_of(excerpt: Excerpt) -> str:
    blocks = split_blocks(excerpt.data.decode())
    return " ".join(word for block in blocks if not block.id for word in block.raw.split())
