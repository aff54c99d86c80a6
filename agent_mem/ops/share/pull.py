"""`pull`: merging a remote's memory into the store, or cloning the remote if there is no store yet."""

from typing import NamedTuple

from agent_mem.ops.branches.merge import Arrived, arrived
from agent_mem.ops.share.merge_remote import merge_fetched
from agent_mem.ops.share.remotes import chosen_remote, failing_as, fetch
from agent_mem.store.history.head import is_blank
from agent_mem.store.remote.transfer import shown_url
from agent_mem.workspace.transaction import CHECKPOINT, commit_pending
from agent_mem.workspace.workspace import Workspace


class Pulled(NamedTuple):
    remote: str
    cloned: bool
    arrived: Arrived
    # The authors of the commits that arrived.
    committers: list[str]
    # Whether a teammate purged something that our history still holds. `purge` erases it here too.
    purge_owed: bool
    commit: str | None


def pull(workspace: Workspace, remote: str | None = None) -> Pulled:
    """Merges what teammates have pushed to the remote, or clones it if there is no store yet.

    `remote` is the URL of a git repository, and is saved as the default for later calls. If the result's `purge_owed`
    is true, a teammate purged something: call `purge(yes=True)` to erase it here too.
    """
    url = chosen_remote(workspace, remote)
    cloned = is_blank(workspace.store)
    with failing_as("Clone" if cloned else "Pull"):
        if cloned:
            from agent_mem.ops.share.clone import clone

            pulled = clone(workspace, url)
        else:
            pulled = merge_fetched(workspace, url, fetch(workspace, url).commit)
            if not pulled.commit:
                commit_pending(workspace, "pull: checkpoint", CHECKPOINT)
    return Pulled(
        shown_url(url),
        cloned,
        arrived(pulled.report),
        pulled.committers,
        pulled.state.purge_owed,
        pulled.commit or None,
    )
