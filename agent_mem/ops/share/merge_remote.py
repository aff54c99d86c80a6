"""Merges a remote's commit into the store. This is the core of `pull`, and the first step of `push`."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.encoding import lenient_text
from agent_mem.model.ids import purged_ids_in
from agent_mem.model.locations import MAIN, OVERLAPS, PURGED, place_of
from agent_mem.model.markdown.draft import Draft, Files
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.merge.join import merge_copies
from agent_mem.model.merge.prose_conflicts import open_overlaps
from agent_mem.model.merge.tree_merge import MergeReport, merge_trees
from agent_mem.model.secrets.purge_digests import replaced_by_mark
from agent_mem.ops.share.remotes import drop_fetched, keep_remote, state_for
from agent_mem.ops.share.standing_changes import standing_changes
from agent_mem.ops.share.starter_files import align_starters
from agent_mem.ops.share.validate_remote import Incoming, check_config, check_owner, incoming, warn_of_new_names
from agent_mem.store.history.head import read_head
from agent_mem.store.history.head_cache import pending_paths
from agent_mem.store.history.objects import close_packs
from agent_mem.store.history.repository import History
from agent_mem.store.local.purge_digests import record_purged_text
from agent_mem.store.local.sharing_state import SharingState
from agent_mem.workspace.review.change_text import Described
from agent_mem.workspace.transaction import changing, checkpoint_before
from agent_mem.workspace.workspace import Workspace

_LOST_PURGE_WARNING = (
    "The remote was forced to a history that lacks a purge, so its entries were merged but not its prose. "
    "`amem push --after-purge` replaces it."
)


class RemoteMerge(NamedTuple):
    """The outcome of merging or cloning a remote's commit."""

    report: MergeReport
    state: SharingState
    # The authors of the commits that arrived.
    committers: list[str]
    # The merge commit, or "" if the remote had nothing new.
    commit: str = ""
    standing: Sequence[Described] = ()


class _Lineage(NamedTuple):
    """How the remote's history relates to ours."""

    # The merge base, or "" if the two histories are unrelated.
    merge_base: str
    committers: list[str]
    # Whether the remote purged something whose text may still be in our history.
    brings_a_purge: bool
    # Whether someone force-pushed a history that lacks a purge that the remote had before.
    lost_a_purge: bool
    our_commits: set[str]


def merge_fetched(workspace: Workspace, url: str, tip: str) -> RemoteMerge:
    """Merges the remote's commit `tip`, which was just fetched, and saves `url` as the store's remote."""
    with workspace.locked():
        state = state_for(workspace, url, tip)
        with History(workspace.store) as history:
            is_new = _is_new(history, state, tip)
            merged = _merge_commit(workspace, history, state, tip) if is_new else RemoteMerge(MergeReport(), state, [])
            holds_old_history = merged.state.purge_unpushed and history.has(tip)
        state = merged.state._replace(seen=tip)
        keep_remote(workspace, url, state)
        # Finishing a teammate's purge restarts our history from `tip`, so in that case its objects must stay.
        if holds_old_history and not state.purge_owed:
            drop_fetched(workspace)
    return merged._replace(state=state)


def preview_merge(workspace: Workspace, history: History, state: SharingState, tip: str) -> RemoteMerge:
    """Returns what merging the commit `tip` of `history` would bring, and writes nothing."""
    merged = RemoteMerge(MergeReport(), state, [])
    if _is_new(history, state, tip):
        merged = _merge_commit(workspace, history, state, tip, dry_run=True)
    return merged._replace(state=merged.state._replace(seen=tip))


def _is_new(history: History, state: SharingState, tip: str) -> bool:
    """Whether the remote's commit still needs merging.

    A commit that we saw before may need it again, because `git reset` may have removed it from our history.
    """
    if not tip:
        return False
    # In these two cases the remote's commits never join our history, so `seen` is the only record of the merge.
    if tip == state.seen and (state.purge_unpushed or incoming(history, tip).is_whole_project):
        return False
    return all(revision.commit != tip for revision in history.ancestry(history.head()))


def _merge_commit(
    workspace: Workspace, history: History, state: SharingState, tip: str, *, dry_run: bool = False
) -> RemoteMerge:
    theirs = incoming(history, tip)
    try:
        check_owner(workspace.store, history, theirs)
    except AmemError:
        if not dry_run:
            # Windows cannot delete a pack that is still open here.
            close_packs(history.repo)
            drop_fetched(workspace)
        raise
    if not dry_run:
        checkpoint_before(workspace, "pull")
        # The checkpoint may have added files whose names are twins of theirs.
        theirs = incoming(history, tip)
        warn_of_new_names(workspace.store, theirs)
    # Only a dry run has uncommitted files at this point.
    uncommitted = pending_paths(workspace.store, read_head(workspace.store)) if dry_run else []
    lineage = _lineage(workspace, history, state, tip, theirs)
    with changing(workspace, "pull", dry_run=dry_run) as change:
        change.subject = "pull: merged the remote"
        change.keeps_file_rules = change.names_entries = False
        if lineage.lost_a_purge:
            workspace.warn(_LOST_PURGE_WARNING)
            report = _merge_entries(history, change.draft, theirs.blobs, uncommitted)
        else:
            base = incoming(history, lineage.merge_base).blobs
            report = _merge_files(history, change.draft, base, tip, theirs.blobs, uncommitted)
        standing = standing_changes(change.draft, history, tip, lineage.our_commits)
        if lineage.brings_a_purge and not dry_run:
            _record_purged_text(workspace, change.draft)
        remote_has_purged_text = state.purge_unpushed or report.offered_purged or lineage.lost_a_purge
        # Neither purged text nor the project's code may enter our history.
        change.parents = () if remote_has_purged_text or theirs.is_whole_project else (tip,)
    state = state._replace(purge_unpushed=remote_has_purged_text, purge_owed=state.purge_owed or lineage.brings_a_purge)
    return RemoteMerge(report, state, lineage.committers, change.commit, standing)


def _record_purged_text(workspace: Workspace, draft: Draft) -> None:
    """Records the text that a teammate purged, so that it can be recognised later.

    The remote does not say what the text was, but the merge shows what the purge's mark replaced.
    """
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
    # The histories have no usable common ancestor if a purge rewrote one, or if theirs was never joined to ours.
    # The merge base is then the commit that we last saw on the remote.
    base_is_last_seen = is_rewritten or (
        state.seen in their_authors and (state.purge_unpushed or theirs.is_whole_project)
    )
    common_ancestor = next((commit for commit in our_commits if commit in their_authors), "")
    return _Lineage(
        merge_base=state.seen if base_is_last_seen else common_ancestor,
        committers=list(dict.fromkeys(author for commit, author in their_authors.items() if commit not in our_commits)),
        brings_a_purge=is_rewritten or any(workspace.index.has_id(entry_id) for entry_id in new_purges),
        lost_a_purge=was_replaced and not _purges_in(history, incoming(history, state.seen)) <= their_purges,
        our_commits=set(our_commits),
    )


def _purges_in(history: History, files: Incoming) -> set[str]:
    return purged_ids_in(history.blob(files.blobs.get(PURGED)))


def _merge_files(
    history: History, draft: Draft, base: dict[str, str], tip: str, theirs: dict[str, str], uncommitted: list[str]
) -> MergeReport:
    """Does a three-way merge of the remote's files into the draft. `base` and `theirs` map paths to blob ids."""
    they_changed = _changed_paths(base, theirs)
    deleted_layers = {place_of(path).layer for path in base} - {place_of(path).layer for path in theirs} - {MAIN}
    we_changed = [*_changed_paths(base, history.files(history.head())), *uncommitted]
    old: Files = dict.fromkeys(they_changed)
    new: Files = dict.fromkeys(they_changed)
    sizes = {path: stat.st_size for path, stat in history.store.scan().items()}
    # An open overlap is recognised by its text, which an excerpt might lack.
    needs_whole_files = draft.exists(OVERLAPS) and any(open_overlaps(draft.read))

    def narrow(path: str, *others: bytes | None) -> Sequence[bytes | None]:
        return others if needs_whole_files else draft.narrow(path, *others)

    with draft.with_excerpts():
        # Loading a blob takes several times its size, so the largest goes first, while little else is held.
        for path in sorted(they_changed, key=lambda path: -sizes.get(path, 0)):
            old[path], new[path] = narrow(path, history.blob(base.get(path)), history.blob(theirs.get(path)))
        for path in {*we_changed} - {*they_changed}:
            narrow(path, history.blob(base.get(path)))
        check_config(new)
        align_starters(history, tip, draft, old, new)
        retitled = list(draft.changes())
        report = merge_trees(draft, old, new, we_changed, deleted_layers)
    report.files += [path for path in retitled if path not in report.files]
    return report


def _merge_entries(history: History, draft: Draft, theirs: dict[str, str], uncommitted: list[str]) -> MergeReport:
    """Merges only the remote's entries, for a remote that has lost a purge.

    Its prose is skipped, because nothing records which prose the purge erased.
    """
    their_version = Version({path: history.blob(blob) for path, blob in theirs.items()})
    our_version = Version({path: draft.read(path) for path in (*history.files(history.head()), *uncommitted)})
    report, purged = MergeReport(), draft.purged_ids()
    for key in our_version.differing(their_version):
        our_entry, their_entry = our_version.entry(key), their_version.entry(key)
        if not their_entry or their_entry.id in purged:
            continue
        merged = merge_copies(our_entry, their_entry) if our_entry else their_entry
        if merged != our_entry:
            report.count(our_entry, their_entry, merged)
            draft.put(merged, key[0], our_version.paths(key))
    return report


def _changed_paths(base: dict[str, str], side: dict[str, str]) -> list[str]:
    """Returns the paths whose content differs between the two trees."""
    return sorted(path for path in {*base, *side} if base.get(path) != side.get(path))
