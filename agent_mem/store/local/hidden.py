"""The ids of the entries that this user keeps from their own agent."""

from agent_mem.model.ids import is_id
from agent_mem.store.local_files import HIDDEN
from agent_mem.store.store import Store


def hidden_ids(store: Store) -> list[str]:
    # This needs no seal, since a list from elsewhere can only make amem send less.
    saved = store.load_local(HIDDEN).get("ids")
    return [name for name in saved if isinstance(name, str) and is_id(name)] if isinstance(saved, list) else []


def save_hidden_ids(store: Store, ids: set[str]) -> None:
    store.save_local(HIDDEN, {"ids": sorted(ids)})
