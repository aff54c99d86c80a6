"""Merging a remote's commit into the store. `pull` is this, and `push` starts with it."""

from typing import NamedTuple

from agent_mem.model.encoding import lenient_text
from agent_mem.model.ids import purged_ids_in
from agent_mem.model.locations import MAIN, PURGED, place_of
from agent_mem.model.markdown.draft import Draft
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.merge.join import merge_copies
from agent_mem.model.merge.tree_merge import MergeReport, merge_trees
from agent_mem.model.secrets.purge_digests import replaced_by_mark
from agent_mem.ops.share.remotes import drop_fetched, keep_remote, state_for
from agent_mem.ops.share.validate_remote import Incoming, check_config, incoming
from agent_mem.store.history.repository import History
from agent_mem.store.local.purge_digests import record_purged_text
from agent_mem.store.local.sharing_state import SharingState
from agent_mem.workspace.transaction import changing, checkpoint_before
from agent_mem.workspace.workspace import Workspace

_LOST_A_PURGE = (
    "The remote was forced to a history that lacks a purge, so its entries were merged but not its prose. "
    "`amem push --after-purge` replaces it."
)


class Taken(NamedTuple):
    report: MergeReport
    state: SharingState
    # Of the commits that arrived.
    committers: list[str]
    # Empty when the remote had nothing new.
    commit: str = ""


class _Lineage(NamedTuple):
    """How the remote's history stands to ours."""

    # Empty when the two are unrelated.
    ancestor: str
    committers: list[str]
    # Of something that our history may hold.
    brings_a_purge: bool
    # Someone forced it to a history without a purge that it had.
    lost_a_purge: bool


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
    checkpoint_before(workspace, "pull")
    lineage = _lineage(workspace, history, state, tip, theirs)
    with changing(workspace, "pull") as change:
        change.subject = "pull: merged the remote"
        change.keeps_file_rules = change.names_entries = False
        if lineage.lost_a_purge:
            workspace.warn(_LOST_A_PURGE)
            report = _merge_entries(history, change.draft, theirs.blobs)
        else:
            report = _merge_files(history, change.draft, incoming(history, lineage.ancestor).blobs, theirs.blobs)
        if lineage.brings_a_purge:
            _record_purged_text(workspace, change.draft)
        is_tainted = state.purge_unpushed or report.offered_purged or lineage.lost_a_purge
        # Neither purged text nor the project's code may enter our history.
        change.parents = () if is_tainted or theirs.is_whole_project else (tip,)
    state = state._replace(purge_unpushed=is_tainted, purge_owed=state.purge_owed or lineage.brings_a_purge)
    return Taken(report, state, lineage.committers, change.commit)


def _record_purged_text(workspace: Workspace, draft: Draft) -> None:
    """The teammate never says what they purged, but the merge shows what their mark replaced."""
    for path, data in draft.changes().items():
        before, after = (lenient_text(side) for side in (draft.original(path), data))
        record_purged_text(workspace.store, replaced_by_mark(before, after))


def _lineage(workspace: Workspace, history: History, state: SharingState, tip: str, theirs: Incoming) -> _Lineage:
    our_commits = dict.fromkeys(revision.commit for revision in history.ancestry(history.head()))
    their_authors = {revision.commit: revision.author for revision in history.ancestry(tip)}
    their_purges = _purges_in(history, theirs)
    new_purges = their_purges - workspace.store.purged_ids()
    was_replaced = state.seen not in their_authors and history.has(state.seen)
    is_rewritten = was_replaced and bool(new_purges)
    # The histories do not show what both sides hold if a purge rewrote one, or if theirs was never joined to ours.
    goes_by_seen = is_rewritten or (state.seen in their_authors and (state.purge_unpushed or theirs.is_whole_project))
    return _Lineage(
        ancestor=state.seen if goes_by_seen else next((name for name in our_commits if name in their_authors), ""),
        committers=list(dict.fromkeys(author for name, author in their_authors.items() if name not in our_commits)),
        brings_a_purge=is_rewritten or any(workspace.index.has_id(entry_id) for entry_id in new_purges),
        lost_a_purge=was_replaced and not _purges_in(history, incoming(history, state.seen)) <= their_purges,
    )


def _purges_in(history: History, files: Incoming) -> set[str]:
    return purged_ids_in(history.blob(files.blobs.get(PURGED)))


def _merge_files(history: History, draft: Draft, base: dict[str, str], theirs: dict[str, str]) -> MergeReport:
    they_changed = _changed(base, theirs)
    old, new = ({path: history.blob(side.get(path)) for path in they_changed} for side in (base, theirs))
    check_config(new)
    gone = {place_of(path).layer for path in base} - {place_of(path).layer for path in theirs} - {MAIN}
    return merge_trees(draft, old, new, _changed(base, history.files(history.head())), gone)


def _merge_entries(history: History, draft: Draft, theirs: dict[str, str]) -> MergeReport:
    """Nothing records which prose a purge erased, so none of theirs is taken."""
    files = Version({path: history.blob(blob) for path, blob in theirs.items()})
    ours = Version({path: draft.read(path) for path in history.files(history.head())})
    report, purged = MergeReport(), draft.purged_ids()
    for key in ours.differing(files):
        mine, given = ours.entry(key), files.entry(key)
        if given and given.id not in purged and (merged := merge_copies(mine, given) if mine else given) != mine:
            report.count(mine, given, merged)
            draft.put(merged, key[0], ours.paths(key))
    return report


def _changed(base: dict[str, str], side: dict[str, str]) -> list[str]:
    return sorted(path for path in {*base, *side} if base.get(path) != side.get(path))
