"""Merging a remote's commit into the store. `pull` is this, and `push` starts with it."""

from typing import NamedTuple

from agent_mem.model.draft import Draft
from agent_mem.model.places import MAIN, PURGED, place_of
from agent_mem.model.tree_merge import MergeReport, merge_trees
from agent_mem.ops.change import CHECKPOINT, changing, commit_pending
from agent_mem.ops.sharing.incoming import Incoming, check_config, incoming
from agent_mem.ops.sharing.remotes import drop_fetched, keep_remote, state_for
from agent_mem.ops.workspace import Workspace
from agent_mem.store.history import History
from agent_mem.store.sharing_state import SharingState


class Taken(NamedTuple):
    report: MergeReport
    state: SharingState
    # Of the commits that arrived.
    committers: list[str]
    # Empty when the remote had nothing new.
    commit: str = ""


def take_in(workspace: Workspace, url: str, tip: str) -> Taken:
    """Merge the remote's commit `tip`, which was just fetched, and keep `url` as the remote."""
    with workspace.locked():
        state = state_for(workspace, url, tip)
        with History(workspace.store) as history:
            is_new = _is_new(history, state, tip)
            taken = _merge_commit(workspace, history, state, tip) if is_new else Taken(MergeReport(), state, [])
            holds_old_history = taken.state.purge_unpushed and history.has(tip)
        state = taken.state._replace(seen=tip)
        keep_remote(workspace, url, state)
        # A purge that is owed starts from `tip`, and so needs its objects.
        if holds_old_history and not state.purge_owed:
            drop_fetched(workspace)
    return taken._replace(state=state)


def _is_new(history: History, state: SharingState, tip: str) -> bool:
    """Having seen it is not enough, since `git reset` may have taken it out of our history again."""
    if not tip or (tip == state.seen and (state.purge_unpushed or incoming(history, tip).is_whole_project)):
        return False
    return all(revision.commit != tip for revision in history.ancestry(history.head()))


def _merge_commit(workspace: Workspace, history: History, state: SharingState, tip: str) -> Taken:
    theirs = incoming(history, tip)
    commit_pending(workspace, "pull: pre-pull checkpoint", CHECKPOINT)
    our_commits = [revision.commit for revision in history.ancestry(history.head())]
    their_authors = {revision.commit: revision.author for revision in history.ancestry(tip)}
    purges = _new_purges(workspace, history, theirs)
    is_rewritten = bool(purges) and state.seen not in their_authors and history.has(state.seen)
    owes_purge = state.purge_owed or is_rewritten or _holds_any(workspace, purges)

    # The histories do not show what both sides hold if a purge rewrote one, or if theirs was never joined to ours.
    if is_rewritten or (state.seen in their_authors and (state.purge_unpushed or theirs.is_whole_project)):
        ancestor = state.seen
    else:
        ancestor = next((commit for commit in our_commits if commit in their_authors), "")

    with changing(workspace, "pull") as change:
        change.subject = "pull: merged the remote"
        change.keeps_file_rules = change.names_entries = False
        report = _merge_files(history, change.draft, incoming(history, ancestor).blobs, theirs.blobs)
        is_tainted = state.purge_unpushed or report.offered_purged
        # Neither purged text nor the project's code may enter our history.
        change.parents = () if is_tainted or theirs.is_whole_project else (tip,)

    known = set(our_commits)
    committers = list(dict.fromkeys(author for commit, author in their_authors.items() if commit not in known))
    return Taken(report, state._replace(purge_unpushed=is_tainted, purge_owed=owes_purge), committers, change.commit)


def _new_purges(workspace: Workspace, history: History, theirs: Incoming) -> set[str]:
    recorded = (history.blob(theirs.blobs.get(PURGED)) or b"").decode(errors="replace")
    return set(recorded.split()) - set(workspace.store.text(PURGED).split())


def _holds_any(workspace: Workspace, ids: set[str]) -> bool:
    return any(workspace.index.number("SELECT count(*) FROM rows WHERE id = ?", [entry_id]) for entry_id in ids)


def _merge_files(history: History, draft: Draft, base: dict[str, str], theirs: dict[str, str]) -> MergeReport:
    they_changed = _changed(base, theirs)
    old, new = ({path: history.blob(side.get(path)) for path in they_changed} for side in (base, theirs))
    check_config(new)
    gone = {place_of(path).layer for path in base} - {place_of(path).layer for path in theirs} - {MAIN}
    return merge_trees(draft, old, new, _changed(base, history.files(history.head())), gone)


def _changed(base: dict[str, str], side: dict[str, str]) -> list[str]:
    return sorted(path for path in {*base, *side} if base.get(path) != side.get(path))
