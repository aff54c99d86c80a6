"""`undo`: reversing one operation. The old values get new timestamps, so an undo merges like any other change."""

from functools import cached_property
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.entry import Entry, differences
from agent_mem.model.locations import MAIN, PURGED, layer_folder, place_of
from agent_mem.model.markdown.draft import Files
from agent_mem.model.merge.entry_diff import Difference, Version, compare
from agent_mem.model.merge.file_merge import merge_file
from agent_mem.model.merge.join import join
from agent_mem.store.history.head_cache import pending_paths
from agent_mem.store.history.repository import History, Revision
from agent_mem.store.local.sharing_state import sharing_state
from agent_mem.workspace.lookup import entry_in
from agent_mem.workspace.transaction import CHECKPOINT, Change, changing
from agent_mem.workspace.workspace import Workspace

# A plain `undo` skips these operations, which mostly just add or record things, or bring in other people's work.
# `undo COMMIT` can still reverse most of them.
_SKIPPED_OPERATIONS = (None, CHECKPOINT, "commit", "init", "branch", "spawn", "pull", "purge", "undo")


class Undone(NamedTuple):
    # The commit that was reversed, or None if there was nothing to undo.
    undone: str | None
    message: str
    entries: int
    # The ids of entries that were not fully reverted, because a later change to the same field is kept.
    kept: list[str]
    commit: str | None
    # The newest pull that a plain `undo` skipped. The user may have meant that one.
    skipped_pull: str | None = None


def undo(workspace: Workspace, commit: str | None = None) -> Undone:
    """Reverses one operation in a new commit, and keeps any later changes.

    `commit` is a hash from `log`, or the start of one. The default is the current branch's newest operation that has
    not been undone, such as an update, a forget or a merge. Plain commits, pulls and earlier undos are skipped. A purge
    cannot be undone.
    """
    with changing(workspace, "undo") as change, History(workspace.store) as history:
        pull = None
        if commit is None:
            revision, pull = _newest_undoable(history, workspace.branch, sharing_state(workspace.store).cloned_at)
        else:
            revision = _named_commit(history, commit)
        if not revision:
            return Undone(None, "", 0, [], None, pull)
        if "moved" in revision.trailers:
            # Reversing it in this store alone would leave the entry in both stores, or in neither.
            raise AmemError(
                f"{revision.commit[:7]} moved an entry between the team's memory and yours, which is not undone.",
                "`amem update ID --shared`, --global or --private moves it back. For another change, name its commit.",
            )
        change.keeps_file_rules = False
        change.subject = f"undo: {revision.subject}"
        change.trailers["Undoes"] = revision.commit
        with change.draft.with_excerpts():
            kept = _Reversal(change, history, revision).apply()
    entries = len(change.draft.placed) - len(kept)
    return Undone(revision.commit, revision.subject, entries, kept, change.commit or None, pull)


def _newest_undoable(history: History, branch: str, cloned_at: str) -> tuple[Revision | None, str | None]:
    """Returns the commit that a plain `undo` reverses, and the newest pull after it that changed something.

    It looks no further back than the clone.
    """
    undone, pull = set(), None
    for revision in history.first_parents():
        trailers = revision.trailers
        if revision.commit == cloned_at:
            break
        if revision.commit in undone:
            continue
        undone.add(trailers.get("undoes"))
        is_change = trailers.get("operation") not in _SKIPPED_OPERATIONS or "moved" in trailers
        if is_change and trailers.get("branch") == branch:
            return revision, pull
        if not pull and trailers.get("operation") == "pull" and revision.parents and history.changes(revision):
            pull = revision.commit
    return None, pull


def _named_commit(history: History, given: str) -> Revision:
    """Returns the commit whose hash starts with `given`. Raises AmemError unless it is unique and can be undone."""
    revisions = history.ancestry(history.head())
    found = [revision for revision in revisions if given and revision.commit.startswith(given.lower())]
    if len(found) != 1:
        listing = "".join(f"\n  {item.commit[:10]} {item.subject[:70]}" for item in (found or revisions)[:5])
        cause = "is ambiguous" if found else "was not found"
        raise AmemError(f'The commit "{given[:50]}" {cause}.', f"`amem log` lists them:{listing}")
    if not found[0].parents or found[0].trailers.get("operation") == "purge":
        raise AmemError(f"{found[0].commit[:7]} ({found[0].subject[:70]}) cannot be undone.", "Pick a later commit.")
    return found[0]


class _Reversal:
    """Writes the reverse of one commit into a change's draft."""

    def __init__(self, change: Change, history: History, revision: Revision) -> None:
        self.change, self.history, self.revision = change, history, revision
        self.workspace = change.workspace

    def apply(self) -> list[str]:
        """Reverses the commit, and returns the ids of the entries that could not be fully reverted."""
        draft = self.change.draft
        blobs = {path: pair for path, pair in self.history.changes(self.revision).items() if path != PURGED}
        self._move_back(blobs)
        before: Files = {}
        after: Files = {}
        head = self.history.read_head()
        unchanged = head.files.keys() - pending_paths(self.workspace.store, head)
        for path, (old_blob, new_blob) in blobs.items():
            # Usually the file is still as the commit left it, which spares reading a large blob.
            is_current = path in unchanged and head.files[path].blob == new_blob
            result = draft.original(path) if is_current else self.history.blob(new_blob)
            before[path], after[path] = draft.narrow(path, self.history.blob(old_blob), result)
        # A three-way merge with the commit's result as the merge base reverts the prose and keeps later edits.
        for path in blobs:
            draft.write(path, merge_file(path, after[path], draft.read(path), before[path]).content)
        old, new = Version(before), Version(after)
        purged, kept = draft.purged_ids(), []
        for difference in compare(old, new):
            layer, was, became = difference
            entry = was or became
            assert entry
            key = (layer, entry.id)
            found_in = {*old.paths(key), *new.paths(key), *self.workspace.index.paths_of(*key)}
            if entry.id in purged:
                draft.remove(entry.id, found_in)
                continue
            current = entry_in(self.workspace, layer, entry.id) or entry
            reverted, is_complete = self._reverted(difference, current)
            draft.put(reverted, layer, found_in)
            if not is_complete:
                kept.append(entry.id)
            self._keep_on_merged_branch(current, reverted)
        # A file that the commit created is removed if nothing is left in it.
        for path in blobs:
            if before[path] is None and draft.exists(path) and place_of(path).holds_entries:
                draft.write(path, None if draft.document(path).is_bare() else draft.read(path))
        return kept

    def _move_back(self, blobs: dict[str, tuple[str | None, str | None]]) -> None:
        """Moves back the files that the commit moved unchanged between layers, and removes them from `blobs`.

        Deleting a branch moves its files in this way.
        """
        draft = self.change.draft
        created = {(new, place_of(path).home): path for path, (old, new) in blobs.items() if not old}
        for path, (old, new) in list(blobs.items()):
            target = created.get((old, place_of(path).home))
            if not new and target in blobs and target and place_of(target).layer != place_of(path).layer:
                if draft.exists(target) and not draft.exists(path):
                    draft.write(path, draft.read(target))
                    draft.write(target, None)
                del blobs[path], blobs[target]

    @cached_property
    def _main_before(self) -> Version:
        """Returns main's files as they were before the commit."""
        files = self.history.files(self.revision.parents[0])
        return Version({path: self.history.blob(blob) for path, blob in files.items() if place_of(path).layer == MAIN})

    def _reverted(self, difference: Difference, current: Entry) -> tuple[Entry, bool]:
        """Returns `current` with the commit's change reverted, and whether all of that change could be reverted."""
        layer, was, became = difference
        now = self.workspace.now
        if not became:
            return current, True
        if layer != MAIN and (inherited := self._main_before.entry((MAIN, became.id))):
            was = join(was, inherited) if was else inherited
        if not was:
            # The commit added the entry, so the undo forgets it, unless it has been edited since.
            if current.wording != became.wording or current.notes != became.notes:
                return current, False
            return current.changed(now, forgotten=current.forgotten or now), True
        changed = differences(was, became)
        # A field is reverted only if it still has the value that the commit set.
        values = {name: getattr(was, name) for name, value in changed.items() if getattr(current, name) == value}
        if added := {note.time for note in became.notes} - {note.time for note in was.notes}:
            values["withdrawn"] = tuple(sorted({*values.get("withdrawn", current.withdrawn), *added}))
        reverted = current.changed(now, **values)
        is_complete = all(getattr(reverted, name) == getattr(was, name) for name in changed if name != "withdrawn")
        return reverted, is_complete

    def _keep_on_merged_branch(self, current: Entry, reverted: Entry) -> None:
        """Keeps the branch's version of an entry when a merge is undone, so that it can be merged again."""
        branch = self.revision.trailers.get("merged")
        index = self.workspace.index
        if branch and index.paths_of(branch, current.id) and self.workspace.store.scan(layer_folder(branch)):
            on_branch = entry_in(self.workspace, branch, current.id) or current
            self.change.put(reverted.changed(self.workspace.now, **differences(reverted, on_branch)), branch)
