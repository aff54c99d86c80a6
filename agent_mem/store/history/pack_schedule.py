"""Decides when to pack the history. Commits count their bytes, and a command with no deadline does the packing."""

import os
from contextlib import suppress

from agent_mem.model.limits import KIB, MIB
from agent_mem.store.local_files import PACK_DUE, UNPACKED
from agent_mem.store.store import Store

# Packing is due once the unpacked bytes, before compression, exceed both this size and this many commits like the
# latest. Each pack holds one whole version of a file, so it pays to collect several versions of a large file first.
_MAX_UNPACKED_BYTES, _MAX_UNPACKED_VERSIONS = 20 * MIB, 8
# Each commit also counts this much for its small objects, so that a few hundred small commits trigger packing too.
_COMMIT_BYTES = 64 * KIB


def note_commit(store: Store, sizes: list[int]) -> None:
    """Counts a commit whose changed files have these sizes, and marks packing as due if the total is large enough."""
    total = int(store.load_sealed(UNPACKED).get("bytes", 0)) + sum(sizes) + _COMMIT_BYTES
    store.save_cache(UNPACKED, {"bytes": total})
    if total > max(_MAX_UNPACKED_BYTES, _MAX_UNPACKED_VERSIONS * sum(sizes)):
        store.save_cache(PACK_DUE, {})


def packing_is_due(store: Store) -> bool:
    return os.path.exists(store.local(PACK_DUE))


def reset_pack_schedule(store: Store) -> None:
    """Resets the count of unpacked bytes, so that packing is no longer due."""
    for name in (UNPACKED, PACK_DUE):
        with suppress(FileNotFoundError):
            os.remove(store.local(name))
