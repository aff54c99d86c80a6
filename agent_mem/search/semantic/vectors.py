"""Caches the vectors of a store's texts. The key is a digest of the text, so rebuilding the index loses none."""

import json
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from agent_mem.index.index import Index
from agent_mem.index.rows import JSON_LIST
from agent_mem.index.scope import Scope
from agent_mem.model.entry import Entry
from agent_mem.search.semantic.encoder import MAX_CHARACTERS, Encoder, Vector
from agent_mem.search.semantic.keyed_file import Integers, KeyedFile, Records, positions_of
from agent_mem.store.store import Store

# Increase this whenever the way of making a row's text or vector changes, or the format of the files does.
_VERSION = 1
_EMBED_BATCH = 64
_COMPARE_BATCH = 512
_MAX_THREADS = 8
# If vectors cannot be saved, every search has to compute them again, so it computes at most this many.
_MAX_UNSAVED = 200
# This SQL value changes whenever a row's text does. Digests are cached under it, which saves reading the text.
_ROW_KEY = "(checksum << 31) + wording - updated"


class Texts(NamedTuple):
    """The rows of a scope, in the order of their numbers."""

    nums: Integers
    digests: Integers


class Vectors:
    """One model's vectors for a store, in two files: row key to text digest, and text digest to vector."""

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
        """Returns the rows of a scope with their digests, and the digests that were not cached yet.

        Pass those to `save_digests` after the read of the index has ended.
        """
        where, values = scope.where()
        query = f"SELECT group_concat(num), group_concat({_ROW_KEY}) FROM rows WHERE {where}"
        columns = index.database.execute(query, values).fetchone()
        nums, keys = (np.fromstring(column or "", np.int64, sep=",") for column in columns)
        order = np.argsort(nums, kind="stable")
        nums, keys = nums[order], keys[order]
        # A row that is rewound to its past wording may keep its key, so a search of the past bypasses the cache.
        uses_cache = scope.known_at is None
        known = self._digests.records() if uses_cache else np.empty(0, self._digests.layout)
        positions = positions_of(keys, known)
        is_new = positions < 0
        digests = np.empty_like(keys)
        digests[~is_new] = known["digest"][positions[~is_new]]
        digests[is_new] = _digests_of(index, nums[is_new])
        new = np.rec.fromarrays((keys[is_new], digests[is_new]), self._digests.layout)
        return Texts(nums, digests), (new if uses_cache else new[:0])

    def save_digests(self, new: Records) -> None:
        if len(new):
            self._digests.add(new)

    def missing(self, index: Index, texts: Texts) -> dict[int, str]:
        """Returns the texts that have no vector yet, by their digests."""
        is_missing = positions_of(texts.digests, self._vectors.records()) < 0
        nums, digests = texts.nums[is_missing], texts.digests[is_missing]
        if not self.can_be_saved:
            nums, digests = nums[-_MAX_UNSAVED:], digests[-_MAX_UNSAVED:]
        return dict(zip(digests.tolist(), map(_text_of, _entries(index, nums)), strict=True))

    def embed(self, texts: dict[int, str], progress: Callable[[int, int], None]) -> None:
        """Computes and saves vectors in batches, so an interruption loses little and parallel searches share work."""
        from concurrent.futures import ThreadPoolExecutor

        # The order is random, so that two processes seldom work on the same texts.
        remaining = np.random.default_rng().permutation(np.fromiter(texts, np.int64))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as threads:
            while len(remaining):
                progress(len(texts) - len(remaining), len(texts))
                digests = remaining[:_EMBED_BATCH]
                vectors = np.stack(list(threads.map(self._encoder.encode, map(texts.__getitem__, digests.tolist()))))
                self._vectors.add(self._quantised(digests, vectors))
                remaining = remaining[positions_of(remaining, self._vectors.records()) < 0]
        progress(len(texts), len(texts))

    def _quantised(self, digests: Integers, vectors: Vector) -> Records:
        """Returns records that hold each vector as signed bytes and a scale."""
        records = np.empty(len(digests), self._vectors.layout)
        scales = np.abs(vectors).max(axis=1).clip(min=1e-9) / 127
        records["key"], records["scale"], records["vector"] = digests, scales, np.rint(vectors / scales[:, None])
        return records

    def cosines(self, texts: Texts, question: str) -> Vector:
        """Returns each text's cosine similarity to the question, or NaN for a text that has no vector."""
        question_vector, records = self._encoder.encode(question), self._vectors.records()
        # The extra last element stays NaN. A text with no vector has the position -1, which selects it.
        cosines = np.full(len(records) + 1, np.nan, np.float32)
        for start in range(0, len(records), _COMPARE_BATCH):
            batch = records[start : start + _COMPARE_BATCH]
            cosines[start : start + len(batch)] = (
                np.einsum("ij,j", batch["vector"].astype(np.float32), question_vector) * batch["scale"]
            )
        return cosines[positions_of(texts.digests, records)]


def _entries(index: Index, nums: Integers) -> Iterator[Entry]:
    clause = f"WHERE num IN {JSON_LIST} ORDER BY num"
    return (row.entry for row in index.rows(clause, [json.dumps(nums.tolist())]))


def _text_of(entry: Entry) -> str:
    return "\n".join((entry.wording, *(note.text for note in entry.active_notes)))[:MAX_CHARACTERS]


def _digests_of(index: Index, nums: Integers) -> Integers:
    if not len(nums):
        return nums
    from hashlib import blake2b

    digests = (blake2b(_text_of(entry).encode(), digest_size=8).digest() for entry in _entries(index, nums))
    return np.frombuffer(b"".join(digests), "<i8")
