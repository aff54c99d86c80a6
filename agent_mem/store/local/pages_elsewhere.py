"""The personal store's list of the projects' review pages that quote it, so that a purge can reach them."""

import os

from agent_mem.store import disk
from agent_mem.store.local_files import PAGES_ELSEWHERE
from agent_mem.store.store import Store


def note_page(personal: Store, path: str) -> None:
    paths = _pages(personal)
    if path not in paths:
        personal.save_cache(PAGES_ELSEWHERE, {"paths": [*filter(os.path.exists, paths), path]})


def remove_pages(store: Store) -> None:
    for path in _pages(store):
        disk.discard(path)


def _pages(store: Store) -> list[str]:
    return list(store.load_sealed(PAGES_ELSEWHERE).get("paths", []))
