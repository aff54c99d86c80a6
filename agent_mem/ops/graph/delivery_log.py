"""What this machine knows of each episode that it has sent or seen. It holds no text, so it outlives a purge."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from agent_mem.ops.graph.backend import Backend
from agent_mem.store.local_files import GRAPH_DELIVERY, GRAPH_LOCK
from agent_mem.store.lock import StoreBusyError, hold_lock
from agent_mem.store.store import Store

# Missing: once confirmed, and gone since. A teammate may have forgotten or purged it, so it is not sent again unasked.
PENDING, QUEUED, CONFIRMED, MISSING = STATES = ("pending", "queued", "confirmed", "missing")


class Delivery(NamedTuple):
    state: str = PENDING
    tries: int = 0
    # When a queued episode counts as dropped.
    due: int = 0
    uuid: str = ""


# By the episode's name.
Deliveries = dict[str, Delivery]


def load_deliveries(store: Store, backend: Backend) -> Deliveries:
    saved = store.load_local(GRAPH_DELIVERY)
    episodes = saved.get("episodes")
    if saved.get("group") != backend.group or not isinstance(episodes, dict):
        return {}
    deliveries = {}
    for name, fields in episodes.items():
        match fields:
            case [str(state), int(tries), int(due), str(uuid)] if state in STATES:
                # Another address may be the same server, or a new one. Its listing will tell.
                holds = saved.get("url") == backend.url or state == QUEUED
                deliveries[name] = Delivery(state, tries, due, uuid) if holds else Delivery()
    return deliveries


def save_deliveries(store: Store, backend: Backend, deliveries: Deliveries) -> None:
    store.save_local(GRAPH_DELIVERY, {**backend._asdict(), "episodes": deliveries})


@contextmanager
def sole_deliverer(store: Store, wait: float) -> Iterator[None]:
    """Not the store's lock: no writer waits for the network."""
    is_held = False
    try:
        with hold_lock(store, wait, GRAPH_LOCK):
            is_held = True
            yield
    except StoreBusyError:
        if is_held:
            raise
        raise StoreBusyError("Another amem process is delivering to the graph.", "Try again when it ends.") from None
