"""`pull`: merging a remote's memory into the store, or cloning the remote if there is no store yet."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from agent_mem.model.settings import REVIEW_SETTING
from agent_mem.ops.branches.merge import Arrived, arrived
from agent_mem.ops.share.merge_remote import RemoteMerge, merge_fetched
from agent_mem.ops.share.remotes import chosen_remote, failing_as, fetch
from agent_mem.ops.share.standing_changes import should_suggest_review
from agent_mem.store.history.head import is_blank
from agent_mem.store.local.remote_contact import clear_failures
from agent_mem.store.remote import transfer
from agent_mem.workspace.needs import needs
from agent_mem.workspace.review.change_text import Described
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
    dry_run: bool = False
    # Whether the remote has no memory yet.
    remote_is_empty: bool = False
    # The value of `share.review`. Unless that is "off", the changes in `standing` wait in the inbox.
    review: str = "off"
    # Whether to tell the user about that setting.
    suggests_review: bool = False
    # The changes to pinned files, to handoffs, and to critical, high and preference entries.
    standing: Sequence[Described] = ()


@needs(makes_store=True)
def pull(workspace: Workspace, remote: str | None = None, *, origin: bool = False, dry_run: bool = False) -> Pulled:
    """Merges what teammates have pushed to the remote, or clones it if there is no store yet.

    `remote` is the URL of a git repository, and is saved as the default for later calls. `origin` uses the project's
    own origin instead. `dry_run` only reports what would arrive. If the result's `purge_owed` is true, a teammate
    purged something: call `purge(yes=True)` to erase it here too.
    """
    url = chosen_remote(workspace, remote, origin)
    cloned = is_blank(workspace.store)
    with failing_as("Clone" if cloned else "Pull"):
        if dry_run:
            from agent_mem.ops.share.preview import preview_pull

            pulled = preview_pull(workspace, url)
        elif cloned:
            from agent_mem.ops.share.clone import clone

            pulled = clone(workspace, url)
        else:
            pulled = pull_from(workspace, url)
    return Pulled(
        transfer.shown_url(url),
        cloned,
        arrived(pulled.report),
        pulled.committers,
        pulled.state.purge_owed,
        pulled.commit or None,
        dry_run=dry_run,
        remote_is_empty=not pulled.state.seen,
        review=workspace.config.text(REVIEW_SETTING),
        suggests_review=should_suggest_review(workspace, pulled.standing, is_final=not (cloned or dry_run)),
        standing=list(pulled.standing),
    )


def pull_from(workspace: Workspace, url: str, on_answer: Callable[[], None] = lambda: None) -> RemoteMerge:
    """Pulls into an existing store. `on_answer` is called when the remote has answered."""
    pulled = merge_fetched(workspace, url, fetch(workspace, url, on_answer).commit)
    if not pulled.commit:
        commit_pending(workspace, "pull: checkpoint", CHECKPOINT)
    clear_failures(workspace.store, "pull")
    return pulled
