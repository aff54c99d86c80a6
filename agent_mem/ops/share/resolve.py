"""`resolve`: resolving the conflict markers that git leaves when the merge driver is not installed."""

from contextlib import nullcontext
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.locations import MAIN
from agent_mem.model.markdown.conflict_markers import find_conflicts
from agent_mem.model.markdown.draft import Draft, Files
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.merge.hand_edits import record_hand_edits
from agent_mem.model.merge.prose_conflicts import open_overlaps, record_overlaps
from agent_mem.model.merge.resolve_markers import resolve_conflicts, strategy_for
from agent_mem.model.merge.tree_merge import MergeReport, merge_prose, merge_trees
from agent_mem.model.paths import is_store_path
from agent_mem.store import journal
from agent_mem.store.history.commit import commit_with_repair
from agent_mem.store.history.head import read_head
from agent_mem.store.history.repository import History
from agent_mem.store.history.unfinished import Unfinished, conclude, unfinished
from agent_mem.store.identity import current_identity
from agent_mem.store.project.tracked import is_tracked
from agent_mem.store.project.tracking import ancestor_files, recorded_conflicts
from agent_mem.store.store import Store
from agent_mem.workspace.needs import needs
from agent_mem.workspace.outside_edits import OutsideEdits
from agent_mem.workspace.transaction import CHECKPOINT, checkpoint_subject, commit_appends, commit_message
from agent_mem.workspace.workspace import Workspace


class ConflictedFile(NamedTuple):
    path: str
    conflicts: int
    strategy: str


class Resolved(NamedTuple):
    files: list[ConflictedFile]
    # The places that now hold both versions of a conflicting passage.
    overlaps: list[str]
    # This is "merge" or "rebase" if the call finished one that was in progress in the store's own history.
    finished: str | None
    tracked: bool
    dry_run: bool
    commit: str | None


@needs(valid_config=False)
def resolve(workspace: Workspace, *, dry_run: bool = False) -> Resolved:
    """Resolves git's conflict markers in the store by merging both sides, and commits to the store's history.

    The result's `overlaps` lists the places where conflicting prose was kept in both versions. `dry_run` reports the
    result without changing anything.
    """
    store = workspace.store
    with nullcontext() if dry_run else workspace.locked():
        files, state = conflicted_files(store), unfinished(store)
        if not files and not state:
            return Resolved([], [], None, is_tracked(store), dry_run, None)
        draft, report = Draft(store.read), MergeReport()
        paths = [file.path for file in files]
        _resolve_files(store, draft, paths, report)
        _stamp_other_files(workspace, draft, paths)
        if state and state.kind == "rebase":
            _merge_unreplayed_commits(store, draft, state.tip, report)
        _remove_extra_copies(store, draft, paths)
        changes = draft.changes()
        overlaps = {f"{path}:{line}" for _, path, line in open_overlaps(draft.read) if path in changes}
        overlaps |= {path for path in report.overlaps if not store.exists(path)}
        commit = "" if dry_run else _commit(workspace, changes, len(files), state)
    return Resolved(files, sorted(overlaps), state and state.kind, is_tracked(store), dry_run, commit or None)


def conflicted_files(store: Store) -> list[ConflictedFile]:
    """Returns the files that have conflict markers, each with its number of conflicts and its merge strategy."""
    counts = {path: len(find_conflicts(store.lenient_text(path))) for path in store.scan()}
    return [ConflictedFile(path, count, strategy_for(path)) for path, count in counts.items() if count]


def refuse_conflicts(store: Store) -> None:
    """Raises AmemError if any file has conflict markers."""
    if files := conflicted_files(store):
        raise AmemError(f".context/{files[0].path} has git's conflict markers in it.", "Run `amem resolve` first.")


def _resolve_files(store: Store, draft: Draft, paths: list[str], report: MergeReport) -> None:
    recorded = recorded_conflicts(store)
    for path in paths:
        merged = resolve_conflicts(
            path, draft.read(path) or b"", recorded.get(path), ancestor_store=lambda: ancestor_files(store)
        )
        draft.write(path, merged.content)
        if merged.unmerged_theirs is not None:
            merge_prose(draft, path, None, merged.unmerged_theirs, report)
        if merged.overlaps:
            record_overlaps(draft, path, merged.overlaps)


def _stamp_other_files(workspace: Workspace, draft: Draft, resolved_paths: list[str]) -> None:
    """Records the hand edits in the files that had no conflict.

    A `changing` block normally does this. `resolve` cannot use one, because its checkpoint would mistake an entry that
    a conflict marker splits for an edited entry.
    """
    store = workspace.store
    head = read_head(store)
    if not head.commit or is_tracked(store):
        return
    edits = OutsideEdits(workspace)
    before = edits.acknowledged([path for path in edits.paths if path not in resolved_paths])
    current = _all_entries(store, draft)
    record_hand_edits(draft, before, workspace.now, lambda layer, entry_id: current.paths((layer, entry_id)))


def _all_entries(store: Store, draft: Draft) -> Version:
    return Version({path: draft.read(path) for path in sorted({*store.scan(), *draft.changes()})})


def _merge_unreplayed_commits(store: Store, draft: Draft, tip: str, report: MergeReport) -> None:
    """Merges our commits that a stopped rebase has not replayed yet."""
    with History(store) as history:
        reached = {revision.commit for revision in history.ancestry(history.head())}
        merge_base = next((revision.commit for revision in history.ancestry(tip) if revision.commit in reached), "")
        old, new = history.files(merge_base), history.files(tip)
        changed = [path for path in {*old, *new} if old.get(path) != new.get(path) and is_store_path(path)]
        base, theirs = ({path: history.blob(side.get(path)) for path in changed} for side in (old, new))
    report.overlaps += merge_trees(draft, base, theirs, {*store.scan(), *draft.changes()}).overlaps


def _remove_extra_copies(store: Store, draft: Draft, resolved_paths: list[str]) -> None:
    """Removes the copies that a conflict brought back of entries that one side had moved, archived or purged."""
    version, purged = _all_entries(store, draft), draft.purged_ids()
    for key in version:
        found_in = version.paths(key)
        if set(found_in).isdisjoint(resolved_paths):
            continue
        if key[1] in purged:
            draft.remove(key[1], found_in)
        elif len(found_in) > 1 and (entry := version.entry(key)):
            draft.put(entry, key[0], found_in)


def _commit(workspace: Workspace, changes: Files, conflicts: int, state: Unfinished | None) -> str:
    """Commits a checkpoint and then the resolved files, and concludes any unfinished merge or rebase."""
    store = workspace.store
    author = current_identity(store)
    journal.check_files(store, changes)
    if (edits := OutsideEdits(workspace)).overwrote_appends():
        commit_appends(workspace, edits)
    commit_with_repair(store, commit_message(checkpoint_subject("resolve"), CHECKPOINT, MAIN, None), author)
    message = commit_message(f"resolve: auto-resolved {conflicts} conflict(s)", "resolve", MAIN, None)
    commit = journal.apply(store, changes, message, author, [state.tip] if state else [])
    workspace.files_changed()
    if state:
        with History(store) as history:
            conclude(history, state)
    return commit
