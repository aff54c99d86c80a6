"""When the history wants packing. Commits keep count, and a later command with no deadline does the work."""

import os
from contextlib import suppress

from agent_mem.model.limits import KIB, MIB
from agent_mem.store.local_files import PACK_DUE, UNPACKED
from agent_mem.store.store import Store

# Before compression. Each pack holds one whole version of a file, so a large file waits for several.
_MOST_BYTES, _MOST_VERSIONS = 20 * MIB, 8
# The disk blocks of a commit's small objects, weighed so that a few hundred commits are packed too.
_COMMIT_BYTES = 64 * KIB


def note_commit(store: Store, sizes: list[int]) -> None:
    total = int(store.load_sealed(UNPACKED).get("bytes", 0)) + sum(sizes) + _COMMIT_BYTES
    store.save_cache(UNPACKED, {"bytes": total})
    if total > max(_MOST_BYTES, _MOST_VERSIONS * sum(sizes)):
        store.save_cache(PACK_DUE, {})


def packing_is_due(store: Store) -> bool:
    return os.path.exists(store.local(PACK_DUE))


def note_packing(store: Store) -> None:
    for name in (UNPACKED, PACK_DUE):
        with suppress(FileNotFoundError):
            os.remove(store.local(name))
