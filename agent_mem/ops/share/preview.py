"""`pull --dry-run`: finding what a pull would bring, without changing the store or creating one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from agent_mem.ops.share.clone import preview_clone
from agent_mem.ops.share.merge_remote import RemoteMerge, preview_merge
from agent_mem.ops.share.remotes import drop_if_purged, fetch_objects, state_for
from agent_mem.store.checkout import find_checkout
from agent_mem.store.git_dirs import git_dir
from agent_mem.store.history.head import is_blank
from agent_mem.store.history.repository import History, create_history
from agent_mem.store.local.sharing_state import SharingState
from agent_mem.store.store import Store
from agent_mem.workspace.workspace import Workspace


def preview_pull(workspace: Workspace, url: str) -> RemoteMerge:
    store = workspace.store
    if is_blank(store):
        with _scratch_store(store.project) as scratch:
            return preview_clone(scratch, url)
    if not git_dir(store):
        with _scratch_store(store.project) as scratch:
            tip = fetch_objects(scratch, url).commit
            with History(scratch) as history:
                return preview_merge(workspace, history, SharingState(), tip)
    tip = fetch_objects(store, url).commit
    try:
        with History(store) as history:
            return preview_merge(workspace, history, state_for(workspace, url, tip), tip)
    finally:
        drop_if_purged(workspace, tip)


@contextmanager
def _scratch_store(project: str) -> Iterator[Store]:
    """Yields a temporary store with an empty history, to hold the remote's objects."""
    checkout = find_checkout(project)
    # In the project's git folder, the user's `includeIf "gitdir:..."` settings apply as they do to a real pull.
    parent = checkout.git_dir if checkout and os.access(checkout.git_dir, os.W_OK) else None
    with TemporaryDirectory(prefix="amem-preview-", dir=parent, ignore_cleanup_errors=True) as folder:
        store = Store(folder, folder)
        create_history(store, tracked=False)
        yield store
