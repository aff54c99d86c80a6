"""What this copy of the store knows of its remote."""

from typing import NamedTuple

from agent_mem.store.checkout import object_name
from agent_mem.store.local_files import SHARING
from agent_mem.store.store import Store


class SharingState(NamedTuple):
    # The remote's newest commit at the last pull or push. All of its content has been merged here.
    seen: str = ""
    # A purge here rewrote commits that the remote still has.
    purge_unpushed: bool = False
    # A teammate purged something that our history still holds.
    purge_owed: bool = False
    # The commit at which this copy was cloned. Others made the earlier ones, so a bare `undo` stops here.
    cloned_at: str = ""
    # A pull or a push has told the user about `share.review`, which it does only once.
    review_suggested: bool = False


def sharing_state(store: Store) -> SharingState:
    saved = store.load_local(SHARING)
    return SharingState(
        seen=object_name(saved.get("seen")),
        purge_unpushed=saved.get("purge_unpushed") is True,
        purge_owed=saved.get("purge_owed") is True,
        cloned_at=object_name(saved.get("cloned_at")),
        review_suggested=saved.get("review_suggested") is True,
    )


def save_sharing_state(store: Store, state: SharingState) -> None:
    store.save_local(SHARING, state._asdict())
