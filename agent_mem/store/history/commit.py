"""Committing the store's files."""

from collections.abc import Sequence

from agent_mem.store.history.repository import History
from agent_mem.store.identity import Identity
from agent_mem.store.store import Store


def commit_despite_damage(store: Store, message: str, author: Identity, parents: Sequence[str] = ()) -> str:
    """Commits the files. Damage is repaired on the spot, since the caller may already have changed them."""
    try:
        with History(store) as history:
            reached = {revision.commit for revision in history.ancestry(history.head())} if parents else ()
            return history.commit(message, author, [parent for parent in parents if parent not in reached])
    except Exception:
        from agent_mem.store.history.repair import repair_history

        if not repair_history(store):
            raise
    with History(store) as history:
        return history.commit(message, author, list(filter(history.has, parents)))
