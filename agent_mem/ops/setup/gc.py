"""`gc`: packs the store's history to save space. Nothing is dropped from the history."""

import os
from typing import NamedTuple

from agent_mem.store.history.head import read_head
from agent_mem.store.history.pack_schedule import reset_pack_schedule
from agent_mem.store.history.packing import repack
from agent_mem.store.history.repository import History
from agent_mem.workspace.workspace import Workspace


class Packed(NamedTuple):
    bytes_before: int
    bytes_after: int


def gc(workspace: Workspace) -> Packed:
    """Packs the whole history into one delta-compressed file."""
    if not read_head(workspace.store).commit:
        return Packed(0, 0)
    with workspace.locked(), History(workspace.store) as history:
        before = _size(history.folder)
        reset_pack_schedule(workspace.store)
        repack(history)
        return Packed(before, _size(history.folder))


def _size(folder: str) -> int:
    return sum(os.path.getsize(os.path.join(parent, name)) for parent, _, names in os.walk(folder) for name in names)
