"""The part of a purge that reaches the inbox and the kept messages."""

from agent_mem.index.hook_state import Message, hook_state
from agent_mem.model.secrets.purge_text import Erasure
from agent_mem.store.local.inbox_file import Inbox, Item, changing_inbox
from agent_mem.store.local.learning import changing_progress
from agent_mem.store.store import Store


def items_named(store: Store, ids: tuple[str, ...]) -> list[Item]:
    return [item for item in Inbox(store).items if item.id in ids]


def count_unconfirmed(store: Store, erasure: Erasure) -> int:
    """Returns how many items and kept messages the erasure would remove."""
    with hook_state(store) as state:
        texts = [*(item.wording for item in Inbox(store).items), *(message.text for message in state.messages())]
    return sum(_is_hit(erasure, text) for text in texts)


def erase_unconfirmed(store: Store, erasure: Erasure) -> list[Message]:
    """Erases from the inbox, and returns the kept messages that may stay. The caller deletes the hooks' state."""
    with changing_inbox(store) as inbox:
        inbox.reject([item for item in inbox.items if _is_hit(erasure, f"{item.wording} {item.author}")])
    with changing_progress(store) as progress:
        progress.failure = ""
    with hook_state(store) as state:
        return [message for message in state.messages() if not _is_hit(erasure, message.text)]


def _is_hit(erasure: Erasure, text: str) -> bool:
    # An item may have joined the lines of the text that it quotes.
    return any(" ".join(string.split()) in " ".join(text.split()) for string in erasure.strings)
