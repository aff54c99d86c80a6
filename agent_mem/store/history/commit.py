"""Commits the store's files, and repairs the history if the commit fails on damage."""

from collections.abc import Sequence

from agent_mem.store.history.repository import History
from agent_mem.store.identity import Identity
from agent_mem.store.store import Store


def commit_with_repair(store: Store, message: str, author: Identity, parents: Sequence[str] = ()) -> str:
    """Commits the files, and returns the commit's id, or "" if there was nothing to commit.

    A damaged history is repaired here and the commit is retried, because the caller may already have changed files.
    """
    try:
        with History(store) as history:
            ancestors = {revision.commit for revision in history.ancestry(history.head())} if parents else ()
            return history.commit(message, author, [parent for parent in parents if parent not in ancestors])
    except Exception:
        from agent_mem.store.history.repair import repair_history

        if not repair_history(store):
            raise
    with History(store) as history:
        return history.commit(message, author, list(filter(history.has, parents)))
