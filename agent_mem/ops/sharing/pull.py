"""`pull`: merging a remote's memory into ours, or cloning it where there is none."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.comparison import Version
from agent_mem.model.draft import Draft, Files
from agent_mem.model.places import CONFIG, MAIN, PURGED, place_of
from agent_mem.model.tree_merge import MergeReport, merge_trees
from agent_mem.ops.change import CHECKPOINT, changing, commit_pending, write_uncommitted
from agent_mem.ops.merge import Arrived, arrived
from agent_mem.ops.sharing.incoming import incoming
from agent_mem.ops.workspace import Workspace
from agent_mem.store import remote
from agent_mem.store.active_branch import choose_branch
from agent_mem.store.config import Config, parse_config
from agent_mem.store.head import is_tracked, read_head
from agent_mem.store.history import History, create_history
from agent_mem.store.sharing_state import SharingState, save_sharing_state, sharing_state


class Pulled(NamedTuple):
    remote: str
    cloned: bool
    arrived: Arrived
    # Of the commits that arrived.
    committers: list[str]
    purge_owed: bool
    commit: str | None


@contextmanager
def failing_as(action: str) -> Iterator[None]:
    try:
        yield
    except AmemError as error:
        raise AmemError(f"{action} failed: {error}", error.hint) from error


def chosen_remote(workspace: Workspace, given: str | None) -> str:
    store = workspace.store
    if os.path.isdir(store.root) and is_tracked(store):
        raise AmemError(
            "The project's git tracks this store, so `git push` and `git pull` carry it.",
            "`amem track --disable` gives it a history of its own.",
        )
    if url := remote.absolute_url(given, workspace.folder) if given else remote.remote_url(store):
        return url
    raise AmemError("No remote configured.", "Name one with --remote URL: any git repository, empty at first.")


def state_for(workspace: Workspace, url: str) -> SharingState:
    """What we saw of one remote says nothing of another."""
    state = sharing_state(workspace.store)
    return state if url == remote.remote_url(workspace.store) else SharingState(purge_owed=state.purge_owed)


def keep_remote(workspace: Workspace, url: str, state: SharingState) -> None:
    with workspace.locked():
        remote.set_remote_url(workspace.store, url)
        save_sharing_state(workspace.store, state)


def pull(workspace: Workspace, remote: str | None = None) -> Pulled:
    """Merge what teammates pushed. A remote that is named is kept for next time."""
    url = chosen_remote(workspace, remote)
    if not os.path.isdir(workspace.store.root):
        with failing_as("Clone"):
            return _clone(workspace, url)
    with failing_as("Pull"):
        return take_in(workspace, url, fetch(workspace, url).commit)


def fetch(workspace: Workspace, url: str) -> remote.RemoteHead:
    """Outside the lock, so that a slow network holds up no other agent."""
    if not read_head(workspace.store).commit:
        commit_pending(workspace, "pull: pre-pull checkpoint", CHECKPOINT)
    return remote.fetch(workspace.store, url, known=state_for(workspace, url).seen)


def take_in(workspace: Workspace, url: str, tip: str) -> Pulled:
    """Merge the remote's commit `tip`, whose objects we have."""
    store = workspace.store
    with workspace.locked():
        state, report, committers, commit = state_for(workspace, url), MergeReport(), [], ""
        with History(store) as history:
            theirs = incoming(history, tip) if tip and tip != state.seen else None
            commit_pending(workspace, "pull: pre-pull checkpoint", CHECKPOINT)
            ours = [revision.commit for revision in history.ancestry(history.head())]
            if theirs and tip not in ours:
                revisions = history.ancestry(tip)
                known, reached = set(ours), {revision.commit for revision in revisions}
                purged = set((history.blob(theirs.blobs.get(PURGED)) or b"").split()) - set(
                    (store.read(PURGED) or b"").split()
                )
                # After a purge on either side, or a rewrite by one, the histories no longer show what both hold.
                is_rewritten = bool(purged) and state.seen not in reached and history.has(state.seen)
                goes_by_seen = is_rewritten or (
                    state.seen in reached and (state.purge_unpushed or theirs.is_whole_project)
                )
                ancestor = state.seen if goes_by_seen else next((name for name in ours if name in reached), "")
                holds_purged = any(workspace.index.number(_COPIES, [name.decode(errors="replace")]) for name in purged)
                with changing(workspace, "pull") as change:
                    change.subject, change.keeps_file_rules, change.names_entries = (
                        "pull: merged the remote",
                        False,
                        False,
                    )
                    report = _merge(history, change.draft, incoming(history, ancestor).blobs, theirs.blobs)
                    is_tainted = state.purge_unpushed or report.offered_purged
                    change.parents = () if is_tainted or theirs.is_whole_project else (tip,)
                commit = change.commit
                news = (revision for revision in revisions if revision.commit not in known)
                committers = list(dict.fromkeys(revision.author for revision in news))
                state = state._replace(
                    purge_unpushed=is_tainted, purge_owed=state.purge_owed or is_rewritten or holds_purged
                )
            if theirs and state.purge_unpushed and not state.purge_owed:
                from agent_mem.store.packing import repack

                # The remote's history brought the purged text along.
                repack(history, drop_unreachable=True)
        keep_remote(workspace, url, state._replace(seen=tip))
    return Pulled(remote.shown_url(url), False, arrived(report), committers, state.purge_owed, commit or None)


_COPIES = "SELECT count(*) FROM rows WHERE id = ?"


def _merge(history: History, draft: Draft, base: dict[str, str], theirs: dict[str, str]) -> MergeReport:
    ours = history.files(history.head())
    they_changed, we_changed = (
        {path for path in {*base, *side} if base.get(path) != side.get(path)} for side in (theirs, ours)
    )
    old, new = ({path: history.blob(side.get(path)) for path in they_changed} for side in (base, theirs))
    _check_config(new)
    gone = {place_of(path).layer for path in base} - {place_of(path).layer for path in theirs} - {MAIN}
    return merge_trees(draft, old, new, we_changed, gone)


def _check_config(files: Files) -> None:
    if text := (files.get(CONFIG) or b"").decode(errors="replace"):
        try:
            Config(parse_config(text))
        except AmemError as error:
            raise AmemError(f"The remote's settings cannot be used. {error}", error.hint) from error


def _clone(workspace: Workspace, url: str) -> Pulled:
    from agent_mem.ops.init import init
    from agent_mem.store.ignoring import ignore_store

    store, report = workspace.store, MergeReport()
    os.makedirs(store.root)
    try:
        with workspace.locked():
            create_history(store, tracked=False)
            tip = remote.fetch(store, url).commit
            with History(store) as history:
                theirs = incoming(history, tip)
                files: Files = {path: history.blob(blob) for path, blob in theirs.blobs.items()}
                _check_config(files)
                choose_branch(store, MAIN)
                write_uncommitted(workspace, files)
                if tip and not theirs.is_whole_project:
                    history.move_head(tip, theirs.blobs)
                committers = list(dict.fromkeys(revision.author for revision in history.ancestry(tip)))
    except BaseException:
        shutil.rmtree(store.root, ignore_errors=True)
        raise
    ignore_store(store)
    init(workspace)
    commit_pending(workspace, "pull: took the store out of the remote's project", "pull")
    keep_remote(workspace, url, SharingState(seen=tip, cloned_at=tip))
    version = Version(files)
    report.added = [entry for key in version if (entry := version.entry(key))]
    return Pulled(remote.shown_url(url), True, arrived(report), committers, False, read_head(store).commit)
