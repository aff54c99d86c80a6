"""The first push to the project's origin: when the user must agree to it, and what it would make readable."""

from typing import NamedTuple

from agent_mem.index.lookups import every_entry_row
from agent_mem.model.secrets.redaction import masked
from agent_mem.model.standing import is_pinned
from agent_mem.ops.share.remotes import is_saved_remote
from agent_mem.store.history.head import read_head
from agent_mem.store.history.head_cache import pending_paths
from agent_mem.store.history.repository import History
from agent_mem.store.remote.transfer import RemoteHead
from agent_mem.store.store import Store
from agent_mem.workspace.workspace import Workspace


class Disclosure(NamedTuple):
    # This counts the entries on every memory branch and in the archive.
    entries: int
    # These two are included in `entries`.
    forgotten: int
    session_summaries: int
    pinned_files: list[str]
    # Uncommitted work counts as one commit.
    commits: int


def needs_consent(store: Store, url: str, head: RemoteHead) -> bool:
    """Whether the push would put memory on the project's origin, where this store does not share it yet."""
    return not head.is_branch and not (head.commit and is_saved_remote(store, url))


def disclosure(workspace: Workspace, tip: str) -> Disclosure:
    """Returns what a push would send to a remote whose newest commit is `tip`."""
    store = workspace.store
    head = read_head(store)
    with History(store) as history:
        shared = {revision.commit for revision in history.ancestry(tip if history.has(tip) else "")}
        commits = sum(revision.commit not in shared for revision in history.ancestry(head.commit))
    entries = {row.entry.id: row.entry for row in every_entry_row(workspace.index)}.values()
    return Disclosure(
        entries=len(entries),
        forgotten=sum(1 for entry in entries if entry.forgotten),
        session_summaries=sum(entry.kind == "session" for entry in entries),
        pinned_files=[masked(path) for path in store.scan() if is_pinned(path)],
        commits=commits + 1 if pending_paths(store, head) else commits,
    )
