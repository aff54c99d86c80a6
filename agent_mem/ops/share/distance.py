"""How far the store is ahead of and behind its remote, as far as the last fetch saw."""

from typing import TYPE_CHECKING, NamedTuple

from agent_mem.store.git_dirs import git_dir, own_git_dir
from agent_mem.store.history.head import read_head
from agent_mem.store.history.head_cache import pending_paths
from agent_mem.store.local.remote_contact import last_contact
from agent_mem.store.local.sharing_state import sharing_state
from agent_mem.store.local_files import REMOTE_DISTANCE
from agent_mem.store.store import Store

if TYPE_CHECKING:
    from agent_mem.store.history.repository import History


class Distance(NamedTuple):
    """Numbers of commits. Both are None if the store has never reached a remote."""

    # Uncommitted work counts as one commit.
    ahead: int | None
    # This is also None if the remote's new commits were dropped, because they may hold purged text.
    behind: int | None


def distance(store: Store) -> Distance:
    contact, seen = last_contact(store), sharing_state(store).seen
    if not (seen or contact.answered) or git_dir(store) != own_git_dir(store):
        return Distance(None, None)
    head, tip = read_head(store), contact.tip if contact.answered else seen
    # The counts are cached, because they need dulwich and a walk through the whole history.
    ahead, behind = store.cached(
        REMOTE_DISTANCE, f"{head.commit} {seen} {tip}", lambda: _count(store, head.commit, seen, tip)
    )
    return Distance(ahead + 1 if pending_paths(store, head) else ahead, behind)


def _count(store: Store, head: str, seen: str, tip: str) -> Distance:
    """Compares our commit `head` with the remote's `tip`. All of the remote up to `seen` has been merged."""
    from agent_mem.store.history.repository import History

    with History(store) as history:
        has_seen, has_tip = history.has(seen), history.has(tip)
        ours, merged = _own_work(history, head), _own_work(history, seen if has_seen else "")
        theirs = merged if tip == seen else _own_work(history, tip if has_tip else "")
        # A push sends nothing if the files are the same, even if the commits differ.
        has_same_files = has_seen and theirs >= merged and history.files(head) == history.files(seen)
    ahead = 0 if has_same_files else len(ours - theirs)
    is_unknown = tip not in ("", seen) and not has_tip
    return Distance(ahead, None if is_unknown else len(theirs - merged - ours))


def _own_work(history: "History", tip: str) -> set[str]:
    """Returns the commits up to `tip`, except those of pulls, which only repeat other commits."""
    return {revision.commit for revision in history.ancestry(tip) if revision.trailers.get("operation") != "pull"}
