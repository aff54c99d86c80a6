"""What this copy of the store knows of its remote."""

from typing import NamedTuple

from agent_mem.store.store import Store

_FILE = "sharing.json"


class SharingState(NamedTuple):
    # The remote's newest commit at the last pull or push. We hold all that it said.
    seen: str = ""
    # A purge here rewrote commits that the remote still has.
    purge_unpushed: bool = False
    # A teammate purged something that our history still holds.
    purge_owed: bool = False
    # What came before it was done by others, and is not for a bare `undo` to reverse.
    cloned_at: str = ""


def sharing_state(store: Store) -> SharingState:
    saved = store.load_local(_FILE)
    return SharingState(**{name: saved[name] for name in SharingState._fields if name in saved})


def save_sharing_state(store: Store, state: SharingState) -> None:
    store.save_local(_FILE, state._asdict())
