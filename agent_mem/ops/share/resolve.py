"""`resolve`: mending the conflict markers that git left where the merge driver was absent."""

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
from agent_mem.store.history.commit import commit_despite_damage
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


class Mended(NamedTuple):
    path: str
    conflicts: int
    strategy: str


class Resolved(NamedTuple):
    files: list[Mended]
    # Where two versions of something now stand.
    overlaps: list[str]
    # "merge" or "rebase", if one was left unfinished in the store's own history.
    finished: str | None
    tracked: bool
    dry_run: bool
    commit: str | None


@needs(valid_config=False)
def resolve(workspace: Workspace, *, dry_run: bool = False) -> Resolved:
    """Merge the sides of every conflict, and commit to the store's own history."""
    store = workspace.store
    with nullcontext() if dry_run else workspace.locked():
        files, state = conflicted_files(store), unfinished(store)
        if not files and not state:
            return Resolved([], [], None, is_tracked(store), dry_run, None)
        draft, report = Draft(store.read), MergeReport()
        paths = [file.path for file in files]
        _mend_files(store, draft, paths, report)
        _stamp_other_files(workspace, draft, paths)
        if state and state.kind == "rebase":
            _merge_what_was_not_replayed(store, draft, state.tip, report)
        _settle_entries(store, draft, paths)
        changes = draft.changes()
        overlaps = {f"{path}:{line}" for _, path, line in open_overlaps(draft.read) if path in changes}
        overlaps |= {path for path in report.overlaps if not store.exists(path)}
        commit = "" if dry_run else _commit(workspace, changes, len(files), state)
    return Resolved(files, sorted(overlaps), state and state.kind, is_tracked(store), dry_run, commit or None)


def conflicted_files(store: Store) -> list[Mended]:
    counts = {path: len(find_conflicts(store.lenient_text(path))) for path in store.scan()}
    return [Mended(path, count, strategy_for(path)) for path, count in counts.items() if count]


def refuse_conflicts(store: Store) -> None:
    if files := conflicted_files(store):
        raise AmemError(f".context/{files[0].path} has git's conflict markers in it.", "Run `amem resolve` first.")


def _mend_files(store: Store, draft: Draft, paths: list[str], report: MergeReport) -> None:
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


def _stamp_other_files(workspace: Workspace, draft: Draft, mended: list[str]) -> None:
    """Why this is no `changing` block: its checkpoint would take an entry that a marker cuts in two as edited."""
    store = workspace.store
    head = read_head(store)
    if not head.commit or is_tracked(store):
        return
    edits = OutsideEdits(workspace)
    before = edits.acknowledged([path for path in edits.paths if path not in mended])
    now = _all_entries(store, draft)
    record_hand_edits(draft, before, workspace.now, lambda layer, entry_id: now.paths((layer, entry_id)))


def _all_entries(store: Store, draft: Draft) -> Version:
    return Version({path: draft.read(path) for path in sorted({*store.scan(), *draft.changes()})})


def _merge_what_was_not_replayed(store: Store, draft: Draft, tip: str, report: MergeReport) -> None:
    """A rebase that stopped has yet to bring the rest of our own commits."""
    with History(store) as history:
        reached = {revision.commit for revision in history.ancestry(history.head())}
        fork = next((revision.commit for revision in history.ancestry(tip) if revision.commit in reached), "")
        old, new = history.files(fork), history.files(tip)
        changed = [path for path in {*old, *new} if old.get(path) != new.get(path) and is_store_path(path)]
        base, theirs = ({path: history.blob(side.get(path)) for path in changed} for side in (old, new))
    report.overlaps += merge_trees(draft, base, theirs, {*store.scan(), *draft.changes()}).overlaps


def _settle_entries(store: Store, draft: Draft, mended: list[str]) -> None:
    """A conflict shows again what one side moved to the archive, or purged."""
    version, purged = _all_entries(store, draft), draft.purged_ids()
    for key in version:
        found_in = version.paths(key)
        if set(found_in).isdisjoint(mended):
            continue
        if key[1] in purged:
            draft.remove(key[1], found_in)
        elif len(found_in) > 1 and (entry := version.entry(key)):
            draft.put(entry, key[0], found_in)


def _commit(workspace: Workspace, changes: Files, conflicts: int, state: Unfinished | None) -> str:
    store = workspace.store
    author = current_identity(store)
    journal.check_files(store, changes)
    if (edits := OutsideEdits(workspace)).overwrote_appends():
        commit_appends(workspace, edits)
    commit_despite_damage(store, commit_message(checkpoint_subject("resolve"), CHECKPOINT, MAIN, None), author)
    message = commit_message(f"resolve: auto-resolved {conflicts} conflict(s)", "resolve", MAIN, None)
    commit = journal.apply(store, changes, message, author, [state.tip] if state else [])
    workspace.files_changed()
    if state:
        with History(store) as history:
            conclude(history, state)
    return commit
