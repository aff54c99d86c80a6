"""`pull`: merging a remote's memory into ours, or cloning it where there is none."""

from typing import NamedTuple

from agent_mem.ops.branches.merge import Arrived, arrived
from agent_mem.ops.share.merge_remote import take_in
from agent_mem.ops.share.remotes import chosen_remote, failing_as, fetch
from agent_mem.store.history.head import is_blank
from agent_mem.store.remote.transfer import shown_url
from agent_mem.workspace.transaction import CHECKPOINT, commit_pending
from agent_mem.workspace.workspace import Workspace


class Pulled(NamedTuple):
    remote: str
    cloned: bool
    arrived: Arrived
    # Of the commits that arrived.
    committers: list[str]
    purge_owed: bool
    commit: str | None


def pull(workspace: Workspace, remote: str | None = None) -> Pulled:
    """Merge what teammates pushed. A remote that is named is kept for next time."""
    url = chosen_remote(workspace, remote)
    cloned = is_blank(workspace.store)
    with failing_as("Clone" if cloned else "Pull"):
        if cloned:
            from agent_mem.ops.share.clone import clone

            taken = clone(workspace, url)
        else:
            taken = take_in(workspace, url, fetch(workspace, url).commit)
            if not taken.commit:
                commit_pending(workspace, "pull: checkpoint", CHECKPOINT)
    return Pulled(
        shown_url(url), cloned, arrived(taken.report), taken.committers, taken.state.purge_owed, taken.commit or None
    )
