"""The delivery log: this machine's record of each episode that it has sent to the graph or seen there.

The log holds no entry text, so a purge does not need to erase it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from agent_mem.ops.graph.backend import Backend
from agent_mem.store.local_files import GRAPH_DELIVERY, GRAPH_LOCK
from agent_mem.store.lock import StoreBusyError, hold_lock
from agent_mem.store.store import Store

# An episode is pending until it is sent, then queued until the graph lists it, and then confirmed. It is missing if it
# disappears after that. A teammate may have forgotten or purged it, so only `--resend` sends it again.
PENDING, QUEUED, CONFIRMED, MISSING = STATES = ("pending", "queued", "confirmed", "missing")


class Delivery(NamedTuple):
    state: str = PENDING
    tries: int = 0
    # If the episode is still queued at this time, we assume that the server dropped it.
    due: int = 0
    uuid: str = ""


# The keys are episode names.
Deliveries = dict[str, Delivery]


def load_deliveries(store: Store, backend: Backend) -> Deliveries:
    """Returns the delivery log, which is empty if it was saved for another group."""
    saved = store.load_local(GRAPH_DELIVERY)
    episodes = saved.get("episodes")
    if saved.get("group") != backend.group or not isinstance(episodes, dict):
        return {}
    deliveries = {}
    for name, fields in episodes.items():
        match fields:
            case [str(state), int(tries), int(due), str(uuid)] if state in STATES:
                # A changed address may or may not be the same server, so its list of episodes has to confirm them
                # again. Queued episodes stay queued, because they are not in that list yet.
                still_valid = saved.get("url") == backend.url or state == QUEUED
                deliveries[name] = Delivery(state, tries, due, uuid) if still_valid else Delivery()
    return deliveries


def save_deliveries(store: Store, backend: Backend, deliveries: Deliveries) -> None:
    store.save_local(GRAPH_DELIVERY, {**backend._asdict(), "episodes": deliveries})


@contextmanager
def delivery_lock(store: Store, wait: float) -> Iterator[None]:
    """Holds the lock that lets only one process deliver at a time.

    It is separate from the store's lock, so that no writer has to wait for the network.
    """
    is_held = False
    try:
        with hold_lock(store, wait, GRAPH_LOCK):
            is_held = True
            yield
    except StoreBusyError:
        if is_held:
            raise
        raise StoreBusyError("Another amem process is delivering to the graph.", "Try again when it ends.") from None
