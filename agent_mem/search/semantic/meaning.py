"""How near each row of a scope is to one question."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from agent_mem.index.index import Index
from agent_mem.index.scope import Scope
from agent_mem.search.authors import without_authors
from agent_mem.search.semantic.encoder import Vector
from agent_mem.search.semantic.keyed_file import Integers
from agent_mem.search.semantic.vectors import Vectors

_NEAREST, _LEAST_COSINE = 30, 0.3
# Where no row stands out by this much, none gets a full share.
_LEAST_LEAD = 0.2


class Meaning:
    def __init__(self, nums: Integers, cosines: Vector) -> None:
        has_vector = np.isfinite(cosines)
        self.rows_left_out = int((~has_vector).sum())
        self._nums, self._cosines = nums[has_vector], cosines[has_vector]

    def nearest(self) -> list[int]:
        """The rows that are results even with none of the question's words."""
        near = np.flatnonzero(self._cosines >= _LEAST_COSINE)[::-1]
        return list(self._nums[near[np.argsort(-self._cosines[near], kind="stable")[:_NEAREST]]].tolist())

    def shares(self, nums: Iterable[int]) -> dict[int, float]:
        """From 0, for a row that is no nearer than the average one, up to 1 for the nearest."""
        if not len(self._nums):
            return {}
        usual, wanted = self._cosines.mean(), np.isin(self._nums, list(nums))
        shares = (self._cosines[wanted] - usual).clip(min=0) / max(self._cosines.max() - usual, _LEAST_LEAD)
        return dict(zip(self._nums[wanted].tolist(), shares.tolist(), strict=True))


@contextmanager
def reading_with_meaning(
    index: Index, vectors: Vectors, scope: Scope, question: str, progress: Callable[[int, int], None]
) -> Iterator[Meaning]:
    """As `Index.reading`. Embedding takes long, and writers wait for readers, so it is done between two reads."""
    with index.reading():
        texts, new_digests = vectors.texts_in(index, scope)
        missing = vectors.missing(index, texts)
        version = index.number("PRAGMA data_version")
    vectors.keep_digests(new_digests)
    if missing:
        vectors.embed(missing, progress)
    with index.reading():
        if index.number("PRAGMA data_version") != version:
            texts, _ = vectors.texts_in(index, scope)
        yield Meaning(texts.nums, vectors.cosines(texts, without_authors(index, question)))
