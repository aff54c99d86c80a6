"""A workspace that writes nothing, not even a cache, so that the checks see the store as it was left."""

import sqlite3
from typing import Any

from agent_mem.index.index import Index
from agent_mem.store.store import Store
from agent_mem.workspace.workspace import Workspace


class _UncachedStore(Store):
    def save_cache(self, name: str, value: dict[str, Any]) -> None:
        pass


class ReadOnlyWorkspace(Workspace):
    def __init__(self, workspace: Workspace) -> None:
        store = _UncachedStore(workspace.store.root, workspace.store.project)
        super().__init__(store, workspace.folder, workspace.requested_branch)
        self.needs_valid_config = False

    @property
    def index(self) -> Index:
        """Returns an up-to-date copy of the index in memory. If the index on disk is corrupt, a new one is built."""
        if not self._index:
            try:
                self._index = Index(self.store, self.caller.lock_wait_seconds)
                self._index.move_to_memory()
                is_sound = self._index.is_sound()
                self._index.refresh()
            except sqlite3.DatabaseError:
                is_sound = False
            if not is_sound:
                self.close()
                self._index = Index(self.store, self.caller.lock_wait_seconds, in_memory=True)
                self._index.refresh()
        assert self._index
        return self._index
