"""The vectors of a store's texts, kept under a digest of the text, which outlasts any rebuilding of the index."""

import json
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from agent_mem.index.index import Index
from agent_mem.index.rows import JSON_LIST
from agent_mem.index.scope import Scope
from agent_mem.model.entry import Entry
from agent_mem.search.semantic.encoder import MOST_CHARACTERS, Encoder, Vector
from agent_mem.search.semantic.keyed_file import Integers, KeyedFile, Records, places_of
from agent_mem.store.store import Store

# Raise it whenever a row's text, its vector or their files change.
_VERSION = 1
_SAVED_AT_ONCE = 64
_COMPARED_AT_ONCE = 512
_MOST_THREADS = 8
# Where vectors cannot be saved, every search pays for them again.
_MOST_UNSAVED = 200
# Changes whenever a row's text does, and spares reading the text to learn its digest.
_ROW_KEY = "(checksum << 31) + wording - updated"


class Texts(NamedTuple):
    """The rows of a scope, in the order of their numbers."""

    nums: Integers
    digests: Integers


class Vectors:
    def __init__(self, store: Store, encoder: Encoder, model_digest: str) -> None:
        self._encoder = encoder
        self._digests = KeyedFile(store, f"digests-{_VERSION}", [("digest", "<i8")])
        fields = [("scale", "<f4"), ("vector", "i1", (encoder.dimensions,))]
        self._vectors = KeyedFile(store, f"{model_digest}-{_VERSION}", fields)

    def close(self) -> None:
        self._digests.close()
        self._vectors.close()

    @property
    def can_be_saved(self) -> bool:
        return self._vectors.is_writable

    def texts_in(self, index: Index, scope: Scope) -> tuple[Texts, Records]:
        """With the digests that were worked out anew, for `keep_digests` once the index is let go."""
        where, values = scope.where()
        query = f"SELECT group_concat(num), group_concat({_ROW_KEY}) FROM rows WHERE {where}"
        columns = index.database.execute(query, values).fetchone()
        nums, keys = (np.fromstring(column or "", np.int64, sep=",") for column in columns)
        order = np.argsort(nums, kind="stable")
        nums, keys = nums[order], keys[order]
        # A row that is reworded as it was in the past may keep its key.
        known = self._digests.records()[: None if scope.known_at is None else 0]
        places = places_of(keys, known)
        is_new = places < 0
        digests = np.empty_like(keys)
        digests[~is_new] = known["digest"][places[~is_new]]
        digests[is_new] = _digests_of(index, nums[is_new])
        new = np.rec.fromarrays((keys[is_new], digests[is_new]), self._digests.layout)
        return Texts(nums, digests), new[: None if scope.known_at is None else 0]

    def keep_digests(self, new: Records) -> None:
        if len(new):
            self._digests.add(new)

    def missing(self, index: Index, texts: Texts) -> dict[int, str]:
        """The texts to embed, by their digests."""
        is_missing = places_of(texts.digests, self._vectors.records()) < 0
        most = 0 if self.can_be_saved else _MOST_UNSAVED
        nums, digests = (column[is_missing][-most:] for column in texts)
        return dict(zip(digests.tolist(), map(_text_of, _entries(index, nums)), strict=True))

    def embed(self, texts: dict[int, str], progress: Callable[[int, int], None]) -> None:
        """A few at a time, so that an interruption loses little and parallel searches share the work."""
        from concurrent.futures import ThreadPoolExecutor

        # In an order of its own, this process seldom takes the texts that another is working on.
        left = np.random.default_rng().permutation(np.fromiter(texts, np.int64))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
            while len(left):
                progress(len(texts) - len(left), len(texts))
                digests = left[:_SAVED_AT_ONCE]
                vectors = np.stack(list(threads.map(self._encoder.encode, map(texts.__getitem__, digests.tolist()))))
                self._vectors.add(self._quantised(digests, vectors))
                left = left[places_of(left, self._vectors.records()) < 0]
        progress(len(texts), len(texts))

    def _quantised(self, digests: Integers, vectors: Vector) -> Records:
        records = np.empty(len(digests), self._vectors.layout)
        scales = np.abs(vectors).max(axis=1).clip(min=1e-9) / 127
        records["key"], records["scale"], records["vector"] = digests, scales, np.rint(vectors / scales[:, None])
        return records

    def cosines(self, texts: Texts, question: str) -> Vector:
        """NaN for a text that has no vector."""
        asked, records = self._encoder.encode(question), self._vectors.records()
        # The last is for the place -1.
        every = np.full(len(records) + 1, np.nan, np.float32)
        for start in range(0, len(records), _COMPARED_AT_ONCE):
            some = records[start : start + _COMPARED_AT_ONCE]
            every[start : start + len(some)] = (
                np.einsum("ij,j", some["vector"].astype(np.float32), asked) * some["scale"]
            )
        return every[places_of(texts.digests, records)]


def _entries(index: Index, nums: Integers) -> Iterator[Entry]:
    clause = f"WHERE num IN {JSON_LIST} ORDER BY num"
    return (row.entry for row in index.rows(clause, [json.dumps(nums.tolist())]))


def _text_of(entry: Entry) -> str:
    return "\n".join((entry.wording, *(note.text for note in entry.active_notes)))[:MOST_CHARACTERS]


def _digests_of(index: Index, nums: Integers) -> Integers:
    if not len(nums):
        return nums
    from hashlib import blake2b

    digests = (blake2b(_text_of(entry).encode(), digest_size=8).digest() for entry in _entries(index, nums))
    return np.frombuffer(b"".join(digests), "<i8")
