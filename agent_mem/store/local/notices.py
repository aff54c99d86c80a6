"""Warnings that wait for a reader. Nobody sees a hook's, so they are kept until the next command."""

import os
from contextlib import suppress

from agent_mem.store.local_files import NOTICES
from agent_mem.store.store import Store

_MOST_KEPT = 10


def save_notices(store: Store) -> None:
    if store.notices:
        store.save_cache(NOTICES, {"notices": take_notices(store)[-_MOST_KEPT:]})


def take_notices(store: Store) -> list[str]:
    """Returns the saved notices and this call's own, and clears both."""
    saved = store.load_sealed(NOTICES).get("notices", [])
    if saved:
        with suppress(OSError):
            os.remove(store.local(NOTICES))
    notices, store.notices = [*saved, *store.notices], []
    return list(dict.fromkeys(notices))
