"""Reading the newest commit of the store: from its cache, or else from the history."""

from agent_mem.store.checkout import head_commit
from agent_mem.store.git_dirs import git_dir
from agent_mem.store.history.head_cache import NO_HISTORY, Head, cached_head
from agent_mem.store.recognition import is_store
from agent_mem.store.store import Store


def read_head(store: Store) -> Head:
    folder = git_dir(store)
    commit = folder and head_commit(folder, folder)
    if not commit:
        return NO_HISTORY
    if head := cached_head(store, commit):
        return head
    from agent_mem.store.history.repository import History

    with History(store) as history:
        return history.read_head()


def is_blank(store: Store) -> bool:
    """Whether there is no store, or only the empty one that a killed clone leaves."""
    return not is_store(store.root) or (not store.scan() and not read_head(store).commit)
