"""Salted digests of the text that was purged from this copy of the store. They never leave `.local/`."""

import os
from collections.abc import Callable, Iterable

from agent_mem.model.secrets.purge_digests import TextDigest, digests_of, find_purged
from agent_mem.store.local_files import PURGE_DIGESTS
from agent_mem.store.store import Store


def record_purged_text(store: Store, texts: Iterable[str]) -> None:
    salt, known = _load(store)
    if new := digests_of(texts, salt) - known:
        store.save_local(PURGE_DIGESTS, {"salt": salt, "digests": sorted(known | new)})


def purged_text_in(store: Store, text: str) -> set[str]:
    return purged_text_finder(store)(text)


def purged_text_finder(store: Store) -> Callable[[str], set[str]]:
    """Returns a function that finds purged text, for a caller with many texts."""
    salt, digests = _load(store)
    return lambda text: find_purged(text, digests, salt)


def _load(store: Store) -> tuple[str, set[TextDigest]]:
    match store.load_local(PURGE_DIGESTS):
        case {"salt": str(salt), "digests": list(saved)}:
            rows = (row for row in saved if isinstance(row, list) and list(map(type, row)) == [str, int, str])
            return salt, {TextDigest(*row) for row in rows if row[0] and row[1] > 0}
    return os.urandom(16).hex(), set()
