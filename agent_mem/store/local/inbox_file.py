"""The file that holds the inbox. It has a lock of its own, so that a hook never waits for a long command."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from agent_mem.model.times import DAY
from agent_mem.store import disk
from agent_mem.store.local_files import INBOX, INBOX_LOCK
from agent_mem.store.lock import hold_lock
from agent_mem.store.store import Store

PROMPT, FIX, LEARNED = "prompt", "fix", "learned"

_KEPT = 30 * DAY
# Each source has its own limit, so that a run of fixed tests cannot push out what the user asked for.
MAX_ITEMS_PER_SOURCE = 50
_MAX_REJECTED = 2000
_WAIT_SECONDS = 2


class Item(NamedTuple):
    """Something that amem picked up, and that nobody has confirmed."""

    # This is a hash of the content, so the same thing is not offered twice.
    id: str
    source: str
    created: int
    # For a fix, this is what made the command pass.
    text: str
    author: str = ""
    session: str = ""
    kind: str = ""
    importance: str = "normal"
    # These two are set for a fix only.
    command: str = ""
    error: str = ""
    # An entry that was saved from this time on may be the agent's own version of the item.
    since: int = 0
    # The item is drawn from someone else's words, so no model gets it unasked.
    is_held: bool = False

    @property
    def problem(self) -> str:
        return f"`{self.command}` failed: {self.error}"

    @property
    def wording(self) -> str:
        return f"{self.problem} — {self.text}" if self.source == FIX else self.text


class Inbox:
    """The unexpired items, oldest first, and the ids of those that were rejected."""

    def __init__(self, store: Store) -> None:
        saved, oldest = store.load_sealed(INBOX), disk.now() - _KEPT
        items = (Item(**fields) for fields in saved.get("items", ()) if fields.keys() <= {*Item._fields})
        self.items = [item for item in items if item.created > oldest]
        self.rejected: list[str] = saved.get("rejected", [])

    def add(self, item: Item) -> bool:
        """Adds the item unless it is there or was rejected, and returns whether it did."""
        if item.id in self.rejected or any(other.id == item.id for other in self.items):
            return False
        self.items.append(item)
        self.remove([other for other in self.items if other.source == item.source][:-MAX_ITEMS_PER_SOURCE])
        return True

    def remove(self, items: list[Item]) -> None:
        ids = {item.id for item in items}
        self.items = [item for item in self.items if item.id not in ids]

    def reject(self, items: list[Item]) -> None:
        self.remove(items)
        self.rejected = [*self.rejected, *(item.id for item in items)][-_MAX_REJECTED:]


@contextmanager
def changing_inbox(store: Store) -> Iterator[Inbox]:
    """Yields the inbox under its lock, and saves it if the file is to change."""
    with hold_lock(store, _WAIT_SECONDS, INBOX_LOCK):
        inbox = Inbox(store)
        yield inbox
        content = {"items": [item._asdict() for item in inbox.items], "rejected": inbox.rejected}
        if content != (store.load_sealed(INBOX) or {"items": [], "rejected": []}):
            store.save_sealed(INBOX, content)
