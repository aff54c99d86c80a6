"""Measures how close in meaning each row of a scope is to a question."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from agent_mem.index.index import Index
from agent_mem.index.scope import Scope
from agent_mem.search.authors import without_authors
from agent_mem.search.semantic.encoder import Vector
from agent_mem.search.semantic.keyed_file import Integers
from agent_mem.search.semantic.vectors import Vectors

_MAX_NEAREST, _MIN_COSINE = 30, 0.3
# A row gets a full share only if its cosine exceeds the average by at least this much.
_MIN_LEAD = 0.2


class Meaning:
    """The cosine similarity of each row to one question. Rows that have no vector are left out."""

    def __init__(self, nums: Integers, cosines: Vector) -> None:
        has_vector = np.isfinite(cosines)
        self.rows_left_out = int((~has_vector).sum())
        self._nums, self._cosines = nums[has_vector], cosines[has_vector]

    def add(self, other: "Meaning", shift: int) -> None:
        """Adds the rows of another source, whose numbers are shifted by `shift`."""
        self.rows_left_out += other.rows_left_out
        self._nums = np.concatenate((self._nums, other._nums + shift))
        self._cosines = np.concatenate((self._cosines, other._cosines))

    def nearest(self) -> list[int]:
        """Returns the closest rows, which count as results even if they have none of the question's words."""
        near = np.flatnonzero(self._cosines >= _MIN_COSINE)[::-1]
        return list(self._nums[near[np.argsort(-self._cosines[near], kind="stable")[:_MAX_NEAREST]]].tolist())

    def shares(self, nums: Iterable[int]) -> dict[int, float]:
        """Returns a score for each row, from 0 for one that is no closer than average, up to 1 for the closest."""
        if not len(self._nums):
            return {}
        average, wanted = self._cosines.mean(), np.isin(self._nums, list(nums))
        shares = (self._cosines[wanted] - average).clip(min=0) / max(self._cosines.max() - average, _MIN_LEAD)
        return dict(zip(self._nums[wanted].tolist(), shares.tolist(), strict=True))


@contextmanager
def reading_with_meaning(
    index: Index, vectors: Vectors, scope: Scope, question: str, progress: Callable[[int, int], None]
) -> Iterator[Meaning]:
    """Opens a read of the index, as `Index.reading` does, and yields each row's similarity to the question.

    Embedding is slow and writers wait for readers, so missing vectors are computed between two separate reads.
    """
    with index.reading():
        texts, new_digests = vectors.texts_in(index, scope)
        missing = vectors.missing(index, texts)
        version = index.write_count()
    vectors.save_digests(new_digests)
    if missing:
        vectors.embed(missing, progress)
    with index.reading():
        if index.write_count() != version:
            texts, _ = vectors.texts_in(index, scope)
        yield Meaning(texts.nums, vectors.cosines(texts, without_authors(index, question)))
