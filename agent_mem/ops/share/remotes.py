"""The parts that `push` and `pull` share: choosing the remote, fetching it, and recording what we saw there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from agent_mem.errors import AmemError
from agent_mem.model.ids import purged_ids_in
from agent_mem.model.locations import PURGED
from agent_mem.store.history.head import is_blank, read_head
from agent_mem.store.history.packing import repack
from agent_mem.store.history.repository import History
from agent_mem.store.local.remote_contact import forget_contact, record_answer
from agent_mem.store.local.sharing_state import SharingState, save_sharing_state, sharing_state
from agent_mem.store.local_files import ORIGIN
from agent_mem.store.project.tracked import is_tracked
from agent_mem.store.remote import transfer
from agent_mem.store.remote.project_origin import origin_url
from agent_mem.store.remote.urls import split_ref
from agent_mem.store.store import Store
from agent_mem.store.trust import REMOTE, grant_trust, is_trusted
from agent_mem.workspace.transaction import checkpoint_before
from agent_mem.workspace.workspace import Workspace


@contextmanager
def failing_as(action: str) -> Iterator[None]:
    """Prefixes the message of any AmemError in the block with "ACTION failed"."""
    try:
        yield
    except AmemError as error:
        raise AmemError(f"{action} failed: {error}", error.hint) from error


def chosen_remote(workspace: Workspace, given: str | None, origin: bool = False) -> str:
    """Returns the URL to use: the one given, the project's origin, or else the saved remote if the user trusts it."""
    store = workspace.store
    if origin and given:
        raise AmemError("Both the project's origin and another remote were named.", "Give --origin or a URL, not both.")
    if store.is_personal and (origin or split_ref(given or "")[1]):
        raise AmemError(
            "Personal memory never goes to a project's origin.", "Name a private repository with --remote URL."
        )
    if not is_blank(store) and is_tracked(store):
        raise AmemError(
            "The project's git tracks this store, so `git push` and `git pull` carry it.",
            "`amem track --disable` gives it a history of its own.",
        )
    if origin:
        return origin_url(store)
    if given:
        return transfer.absolute_url(given, workspace.folder)
    if not (url := transfer.remote_url(store)):
        hint = "Name one with --remote URL: any git repository, empty at first."
        if not store.is_personal:
            hint += " Or use the project's own with --origin."
        raise AmemError("No remote configured.", hint)
    if not is_remote_trusted(store, url):
        option = "--origin" if split_ref(url)[1] else "--remote URL"
        raise AmemError(
            "The saved remote was ignored: you have not named it for this copy of the store.",
            f"Name it once with {option}. `git -C .context remote -v` shows the saved address.",
        )
    return url


def is_remote_trusted(store: Store, url: str) -> bool:
    """Whether the user named this remote here, or it was set in this same folder before amem recorded trust."""
    return is_trusted(store, REMOTE, url) or store.load_sealed(ORIGIN).get("remote") == url


def is_saved_remote(store: Store, url: str) -> bool:
    """Whether `url` is the remote that a plain `push` or `pull` would use."""
    return url == transfer.remote_url(store) and is_remote_trusted(store, url)


def fetch(workspace: Workspace, url: str, on_answer: Callable[[], None] = lambda: None) -> transfer.RemoteHead:
    """Fetches the remote's head without holding the lock, so that a slow network delays no other agent."""
    if not read_head(workspace.store).commit:
        checkpoint_before(workspace, "pull")
    return fetch_objects(workspace.store, url, on_answer)


def fetch_objects(store: Store, url: str, on_answer: Callable[[], None] = lambda: None) -> transfer.RemoteHead:
    """Fetches as `fetch` does, but never commits."""
    state, is_saved = sharing_state(store), url == transfer.remote_url(store)
    with History(store) as history:
        # After a purge the last seen commit still counts as known, so that the purged text is not fetched again.
        is_known = is_saved and (state.purge_unpushed or history.has(state.seen))
    head = transfer.fetch(store, url, known=state.seen if is_known else "", on_answer=on_answer)
    if is_saved:
        record_answer(store, head.commit)
    return head


def state_for(workspace: Workspace, url: str, tip: str) -> SharingState:
    """Returns the sharing state that applies to the remote at `url`.

    The saved state applies to a different URL only if that has the same history, as when a repository has moved.
    """
    state = sharing_state(workspace.store)
    if url == transfer.remote_url(workspace.store):
        return state
    with History(workspace.store) as history:
        is_same_history = any(revision.commit == state.seen for revision in history.ancestry(tip))
    return state if is_same_history else state._replace(seen="", purge_unpushed=False)


def keep_remote(workspace: Workspace, url: str, state: SharingState) -> None:
    """Saves `url` as the store's trusted remote, together with its sharing state."""
    with workspace.locked():
        # Trust is granted first, so that a crash cannot leave a saved remote untrusted.
        if grant_trust(workspace.store, REMOTE, url) and (origin := workspace.store.load_sealed(ORIGIN)).get("remote"):
            workspace.store.save_sealed(ORIGIN, origin | {"remote": ""})
        if url != transfer.remote_url(workspace.store):
            forget_contact(workspace.store)
        transfer.set_remote_url(workspace.store, url)
        save_sharing_state(workspace.store, state)
        record_answer(workspace.store, state.seen)


def drop_fetched(workspace: Workspace) -> None:
    """Deletes unreachable git objects, because a fetch may have brought back text that was purged here."""
    with workspace.locked(), History(workspace.store) as history:
        repack(history, drop_unreachable=True)


def drop_if_purged(workspace: Workspace, tip: str) -> None:
    """Drops a commit that was fetched and not merged, if it lacks one of our purges and so may hold the text."""
    store = workspace.store
    # Finishing a teammate's purge needs objects that no ref leads to yet.
    if not (purged := store.purged_ids()) or sharing_state(store).purge_owed:
        return
    with History(store) as history:
        lacks_a_purge = history.has(tip) and not purged <= purged_ids_in(history.blob(history.files(tip).get(PURGED)))
    if lacks_a_purge:
        drop_fetched(workspace)
