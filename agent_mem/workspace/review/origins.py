"""Works out where a change to the store's files came from, when amem did not make it."""

from collections.abc import Mapping
from functools import cached_property

from agent_mem.model.approval import Content, Copies, Copy, digest_of
from agent_mem.model.encoding import lenient_text
from agent_mem.model.locations import place_of
from agent_mem.model.markdown.draft import Files
from agent_mem.model.markdown.entry_syntax import write_entry
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.standing import is_pinned
from agent_mem.store.history.head import read_head
from agent_mem.store.history.head_cache import pending_paths
from agent_mem.store.history.repository import History
from agent_mem.store.history.unfinished import unfinished
from agent_mem.store.project.arrivals import files_as_they_arrived, recent_patches, unmerged_patches
from agent_mem.store.store import Store


class Origins:
    """`changes` has the approved and the current content of each target that is in question."""

    def __init__(self, store: Store, changes: Mapping[str, tuple[Content, Content]], *, is_tracked: bool) -> None:
        self._store, self._is_tracked = store, is_tracked
        self._paths = {target: _paths_of(target, *versions) for target, versions in changes.items()}
        self._arrived = self._files_before_own_edits(set().union(*self._paths.values()))
        self._before, self._after = Version(self._arrived), Version({path: store.read(path) for path in self._arrived})

    def _files_before_own_edits(self, paths: set[str]) -> Files:
        if self._is_tracked:
            return files_as_they_arrived(self._store, paths)
        # amem commits whatever it takes from others, so what is not committed was typed here.
        head = read_head(self._store)
        edited = set() if unfinished(self._store) else paths.intersection(pending_paths(self._store, head))
        if not edited or not head.commit:
            return dict.fromkeys(edited)
        with History(self._store) as history:
            return {path: history.blob(head.files[path].blob) if path in head.files else None for path in edited}

    def own_edit(self, target: str) -> tuple[Content, Content] | None:
        """Returns the target's content before and after the edits that were made to it by hand in this clone."""
        before: Content
        after: Content
        if not self._paths[target] <= self._arrived.keys():
            return None
        if is_pinned(target):
            before, after = self._arrived[target], self._store.read(target)
        else:
            before, after = (_copies(version, target, self._paths[target]) for version in (self._before, self._after))
        return None if digest_of(before) == digest_of(after) else (before, after)

    def is_copied(self, approved: Content, current: Content) -> bool:
        """Whether some of the change is in a commit of someone else's, from which git may have copied it."""
        if not self._is_tracked:
            return False
        if self._unmerged is None:
            return True
        old, new = (_lines_of(content) | _words_of(content) for content in (approved, current))
        changed = {"+": new - old, "-": old - new}
        return any(line in other for other in self._unmerged.split("\n") for line in changed.get(other[:1], ()))

    def is_left_by_checkout(self, approved: Content, current: Content) -> bool:
        """Whether the approved version was never on the git branch that is checked out, so nobody changed it there."""
        if not self._is_tracked or self._patches is None:
            return False
        missing = _lines_of(approved) - _lines_of(current)
        if isinstance(approved, Mapping) and not current:
            # The file may spell the entry otherwise than amem would.
            missing |= {f"id:{entry.id}" for _, entry in approved.values()} | _words_of(approved)
        return bool(missing) and not any(line in self._patches for line in missing)

    @cached_property
    def _patches(self) -> str | None:
        return recent_patches(self._store)

    @cached_property
    def _unmerged(self) -> str | None:
        return unmerged_patches(self._store)


def _paths_of(target: str, *versions: Content) -> set[str]:
    if is_pinned(target):
        return {target}
    return {copy.path for copies in versions if isinstance(copies, Mapping) for copy in copies.values()}


def _copies(version: Version, entry_id: str, paths: set[str]) -> Copies:
    keys = {(place_of(path).layer, entry_id) for path in paths}
    return {key[0]: Copy(version.paths(key)[0], entry) for key in keys if (entry := version.entry(key))}


def _words_of(content: Content) -> set[str]:
    """Returns the lines of an entry's own text, without the syntax that amem writes around them."""
    copies = content.values() if isinstance(content, Mapping) else ()
    return {line.strip() for _, entry in copies for line in entry.wording.split("\n")} - {""}


def _lines_of(content: Content) -> set[str]:
    if isinstance(content, Mapping):
        text = "\n".join(write_entry(copy.entry) for copy in content.values())
    else:
        text = lenient_text(content)
    return set(filter(None, map(str.strip, text.split("\n"))))
