"""Compares the store's files with the approved versions, and approves or holds each difference."""

import os
from collections.abc import Collection, Mapping
from typing import cast

from agent_mem.index.approvals import Approvals, Held, indexed_copies, reading_approvals
from agent_mem.model.approval import Content, Copies, Copy, digest_of, layers_to_review, revived, with_own_change
from agent_mem.model.encoding import lenient_text
from agent_mem.model.locations import CONFIG
from agent_mem.model.settings import REVIEW_SETTING
from agent_mem.model.standing import is_pinned, is_standing
from agent_mem.store import disk
from agent_mem.store.local_files import ORIGIN
from agent_mem.store.personal import personal_root
from agent_mem.store.project.review_level import in_other_worktrees
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.workspace import Workspace


class Comparison:
    """One pass over what has changed. The caller holds the store's lock, or works on a copy of the approvals."""

    def __init__(self, workspace: Workspace, approvals: Approvals) -> None:
        self._workspace, self._store, self._approvals = workspace, workspace.store, approvals
        self._level = workspace.config.text(REVIEW_SETTING)
        self._held = approvals.held()
        self._is_tracked = is_tracked(self._store)
        self._purged = self._store.purged_ids()

    def current(self, target: str) -> Content:
        return self._store.read(target) if is_pinned(target) else indexed_copies(self._workspace.index, target)

    def start(self, paths: Collection[str], *, approves_all: bool) -> None:
        """Approves what was there when review was turned on: all of it if that is now."""
        since = self._workspace.now * 10**6
        if not approves_all:
            if self._is_tracked and self._start_from_other_worktree():
                return
            # Only the global level can turn review on without a visit here. Otherwise the approvals were lost.
            is_global = REVIEW_SETTING not in self._workspace.config.local
            since = disk.changed_ns(os.stat(os.path.join(personal_root(), CONFIG))) if is_global else 0
        stats = self._store.scan()
        unchanged = {
            path for path in paths if approves_all or (path in stats and disk.changed_ns(stats[path]) <= since)
        }
        self._approvals.approve_entries_in(self._workspace.index, unchanged)
        for path in filter(is_pinned, unchanged):
            self._approvals.set_approved(path, self._store.read(path))
        if not approves_all and self._store.load_sealed(ORIGIN).get("is_original"):
            self._approve_as_last_seen(unchanged, since)

    def _start_from_other_worktree(self) -> bool:
        """Gives a new worktree the verdicts that the user has made in another. Returns whether there were any."""
        for other in in_other_worktrees(self._store):
            with reading_approvals(other) as approvals:
                if approvals.state():
                    self._approvals.copy_from(approvals)
                    self._held = self._approvals.held()
                    return True
        return False

    def _approve_as_last_seen(self, unchanged: set[str], since: int) -> None:
        """Approves the other files as amem last saw them, if that was before review was turned on."""
        from agent_mem.model.merge.entry_diff import Version
        from agent_mem.store.history.head import read_head
        from agent_mem.workspace.outside_edits import OutsideEdits

        head, edits = read_head(self._store), OutsideEdits(self._workspace)
        if not head.commit or head.time * 10**6 > since:
            return
        files = edits.acknowledged(sorted({*head.files, *edits.appends} - unchanged))
        for path in filter(is_pinned, list(files)):
            self._approvals.set_approved(path, files.pop(path))
        version = Version(files)
        for key in version:
            layer, entry_id = key
            if entry := version.entry(key):
                copies = {**self._approvals.copies(entry_id), layer: Copy(version.paths(key)[0], entry)}
                self._approvals.set_approved(entry_id, copies)

    def targets_in(self, paths: Collection[str]) -> set[str]:
        """Returns the targets that may have changed along with these files."""
        pinned = set(filter(is_pinned, paths))
        # A branch's copy of an entry takes its fields from the one in a pinned file.
        on_branches = [path for path in self._workspace.index.files if pinned and path.startswith("branches/")]
        ids = self._approvals.differing_ids(self._workspace.index, {*paths, *on_branches} - pinned)
        return pinned | ids | self._held.keys()

    def take_own_change(self, targets: Collection[str], *, replaces_files: bool) -> None:
        """Approves what amem has just changed for this user, but not the held changes that it was built on."""
        for target in targets:
            approved, current = self._approvals.approved(target), self.current(target)
            if target in self._held:
                before = self._approvals.held_content(target)
                is_rewritten = replaces_files and is_pinned(target) and before != current
                own = current if is_rewritten else _with_own_change(target, approved, before, current)
                self._settle(target, own, current, keeps_verdict=bool(digest_of(before)))
            else:
                self._approve(target, current)

    def take_other_changes(self, targets: Collection[str], route: str) -> None:
        """Holds what came from others. `route` names amem's operation that brought it, if there was one."""
        new = {}
        for target in sorted(targets):
            approved, current = self._without_purged(target), self.current(target)
            is_held_already = target in self._held and self._held[target].digest == digest_of(current)
            if route or is_held_already or not self._needs_review(target, approved, current):
                self._settle(target, approved, current, route=route)
            else:
                new[target] = approved, current
        if new:
            self._settle_by_origin(new)

    def _without_purged(self, target: str) -> Content:
        """Returns the approved content without what a teammate has purged, which must not wait for review."""
        approved = self._approvals.approved(target)
        if not self._purged or not isinstance(approved, bytes):
            return approved
        from agent_mem.model.secrets.purge_text import Erasure
        from agent_mem.store.local.purge_digests import purged_text_in

        for secret in ("", *sorted(purged_text_in(self._store, lenient_text(approved)), key=len, reverse=True)):
            approved = Erasure(self._purged, secret).from_file(target, approved, thorough=True)
        return approved

    def _settle_by_origin(self, changes: dict[str, tuple[Content, Content]]) -> None:
        from agent_mem.workspace.review.origins import Origins

        origins = Origins(self._store, changes, is_tracked=self._is_tracked)
        for target, (approved, current) in changes.items():
            earlier, digest = self._approvals.earlier(target), digest_of(current)
            is_known = not digest or digest in earlier
            if earlier.get(digest) or (is_known and origins.is_left_by_checkout(approved, current)):
                self._approve(target, current, parks_the_old=origins.is_left_by_checkout(approved, current))
                continue
            if (edit := origins.own_edit(target)) and not origins.is_copied(approved, current):
                # In a tracked store, the edit may have begun at a version that amem has changed since.
                is_all_own = target not in self._held and digest_of(edit[0]) in earlier
                approved = current if is_all_own else _with_own_change(target, approved, *edit)
            self._settle(target, approved, current)

    def _needs_review(self, target: str, approved: Content, current: Content) -> bool:
        if is_pinned(target):
            return digest_of(approved) != digest_of(current)
        old, new = cast(Copies, approved), cast(Copies, current)
        level = "all" if not old and self._replaces_standing(new) else self._level
        # A purged secret must go at once.
        return target not in self._purged and bool(layers_to_review(level, old, new))

    def _replaces_standing(self, copies: Copies) -> bool:
        replaced = {copy.entry.supersedes for copy in copies.values()} - {""}
        return any(is_standing(old) for name in replaced for _, old in revived(self._approvals.copies(name)).values())

    def _settle(
        self, target: str, approved: Content, current: Content, *, route: str = "", keeps_verdict: bool = False
    ) -> None:
        """Holds the current content, or approves it if it needs no review."""
        held, digest = self._held.get(target), digest_of(current)
        needs_review = self._needs_review(target, approved, current)
        # An entry that was forgotten before its change was approved stays held, or `restore` would approve that.
        is_put_away = held and not digest and isinstance(current, Mapping) and self._hides_a_change(approved, current)
        if not needs_review and not is_put_away:
            self._approve(target, current)
            return
        if held and needs_review and (keeps_verdict or held.digest == digest):
            held = held._replace(digest=digest)
        else:
            held = Held(digest, self._workspace.now, needs_review, route)
        self._approvals.set_approved(target, approved)
        self._approvals.hold(target, held, current)

    def _hides_a_change(self, approved: Content, current: Copies) -> bool:
        return bool(current and layers_to_review(self._level, revived(cast(Copies, approved)), revived(current)))

    def accept(self, target: str) -> None:
        self._approve(target, self._approvals.held_content(target))

    def _approve(self, target: str, content: Content, *, parks_the_old: bool = False) -> None:
        if self._is_tracked and (old := digest_of(self._approvals.approved(target))):
            self._approvals.add_earlier(target, old, is_parked=parks_the_old)
        self._approvals.set_approved(target, content)
        if target in self._held:
            self._approvals.release(target)


def _with_own_change(target: str, approved: Content, before: Content, after: Content) -> Content:
    if isinstance(approved, Mapping):
        return with_own_change(approved, cast(Copies, before), cast(Copies, after))
    from agent_mem.model.merge.file_merge import merge_file

    if digest_of(before) == digest_of(after):
        return approved
    if not before or after is None or digest_of(before) == digest_of(approved):
        return after
    merged = merge_file(target, cast(bytes, before), approved, cast(bytes, after))
    if approved is not None and not merged.overlaps:
        return merged.content
    # Two additions at the end of a file overlap, but the user's can be told from the teammate's.
    added = cast(bytes, after).removeprefix(cast(bytes, before))
    is_appended = approved is not None and added != after and cast(bytes, before).endswith(b"\n")
    return cast(bytes, approved).removesuffix(b"\n") + b"\n" + added if is_appended else approved
