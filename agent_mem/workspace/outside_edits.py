"""What editors, formatters and git did to the store's files since amem last wrote them."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from agent_mem.errors import AmemError
from agent_mem.model.encoding import decode_markdown, lenient_text
from agent_mem.model.entry import differences
from agent_mem.model.locations import PRETTIER_CONFIG, PRETTIER_RULE, PURGED, place_of
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.draft import Draft, Files
from agent_mem.model.markdown.reflow import with_old_layout
from agent_mem.model.markdown.undo_formatting import unformatted
from agent_mem.model.merge.entry_diff import Version, compare
from agent_mem.model.merge.hand_edits import HandEdits, has_conflicts, record_hand_edits, split_copied_entries
from agent_mem.model.merge.old_copies import closest_version, is_old_copy, merge_old_copy
from agent_mem.model.secrets.purge_text import Erasure
from agent_mem.store.history.head import read_head
from agent_mem.store.history.head_cache import blob_id, pending_paths
from agent_mem.store.history.repository import History
from agent_mem.store.local.append_log import logged_appends
from agent_mem.store.local.purge_digests import purged_text_in
from agent_mem.workspace.workspace import Workspace

_VERSIONS_COMPARED = 200
_IDS_NAMED = 10
_MASS_EDIT_ENTRIES = 2


class OutsideEdits:
    """Compares the files with what amem acknowledged: the last commit, and the entries saved since."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._head = read_head(self._store)
        self.erased_again = False
        self.appends = logged_appends(self._store)
        self._purged = self._store.purged_ids()

    @cached_property
    def paths(self) -> list[str]:
        """The files that have changed in some other way than by amem's own appends."""
        candidates = sorted({*pending_paths(self._store, self._head), *self.appends})
        return [path for path in candidates if not self._has_only_appends(path)]

    def _has_only_appends(self, path: str) -> bool:
        """Whether the file is its committed version plus amem's appends. This check parses nothing."""
        data, committed = self._store.read(path), self._head.files.get(path)
        size = committed.size if committed else 0
        if data is None or data[size:] != b"".join(append.data for append in self.appends.get(path, ())):
            return False
        return not committed or blob_id(memoryview(data)[:size]) == committed.blob

    def acknowledged(self, paths: list[str]) -> Files:
        """Returns each file as it would be without outside edits: the committed version plus amem's appends."""
        with History(self._store) as history:
            committed = {path: history.blob(file.blob) for path in paths if (file := self._head.files.get(path))}
        files: Files = {path: committed.get(path) for path in paths}
        for path in self.appends.keys() & files.keys():
            data = old = files[path] or b""
            for entry_id, added in self.appends[path]:
                if entry_id not in self._purged and f"id:{entry_id} ".encode() not in old:
                    data += added if data[-1:] in b"\n" or added[:1] in b"\r\n" else b"\n" + added
            files[path] = data or files[path]
        return files

    def overwrote_appends(self) -> bool:
        """Whether an entry that was saved since the last commit has been changed or removed in its file."""
        contents = {path: self._store.read(path) or b"" for path in self.paths if path in self.appends}
        return any(added not in data for path, data in contents.items() for _, added in self.appends[path])

    def absorb(self, draft: Draft, paths: list[str], *, is_on_disk: bool = True) -> HandEdits:
        """Stamps the edits to these files so that they merge, and undoes what formatters and old copies did.

        The edits are on disk, or else only in `draft`, as for `amem write`.
        """
        index, doubled = self._workspace.index, []
        if is_on_disk:
            doubled = index.files_sharing_ids_with(paths)
            before = self.acknowledged(sorted({*paths, *doubled}))
        else:
            written = Version({path: draft.read(path) for path in paths})
            holders = {path for key in written for path in index.paths_of(*key)}
            before = {path: draft.original(path) for path in sorted({*paths, *holders})}
        committed = Version(before)
        present = [path for path in paths if draft.read(path) is not None and path != PURGED]
        _undo_formatting(
            draft, {path: before[path] for path in present if self._repair_file(draft, path, before, committed)}
        )
        if doubled:
            split_copied_entries(draft, doubled, before)
        return record_hand_edits(draft, before, self._workspace.now, index.paths_of)

    def _repair_file(self, draft: Draft, path: str, before: Files, committed: Version) -> bool:
        """Erases purged text and merges an old copy. Returns True if the file is readable and is not an old copy."""
        secrets = self._returned_secrets(draft.read(path), before[path])
        document = _readable_document(draft, path)
        is_old = bool(document and is_old_copy(document, committed, path, self._purged))
        if secrets or is_old:
            self._erase_again(draft, path, secrets)
        if not document or path in committed.unreadable:
            return False
        if (is_old or secrets) and before[path] is not None:
            self._merge_old_copy(draft, path, before)
            return False
        return True

    def _returned_secrets(self, data: bytes | None, earlier: bytes | None) -> set[str]:
        if not self._purged:
            return set()
        new_lines = set((data or b"").splitlines()) - set((earlier or b"").splitlines())
        return purged_text_in(self._store, lenient_text(b"\n".join(new_lines)))

    def _erase_again(self, draft: Draft, path: str, secrets: set[str]) -> None:
        data = draft.read(path) or b""
        cleaned = Erasure(self._purged).from_file(path, data, thorough=True)
        for secret in sorted(secrets, key=len, reverse=True):
            cleaned = Erasure((), secret).from_file(path, cleaned)
        if cleaned != data:
            draft.write(path, cleaned)
            self.erased_again = True
            self._store.notices.append(f"Text that was purged had come back in .context/{path}. It is erased again.")

    def _merge_old_copy(self, draft: Draft, path: str, before: Files) -> None:
        present = {block.id for block in Document(path, draft.text(path)).blocks}
        with History(self._store) as history:
            versions = [before[path] or b""], islice(_versions_of(history, path), _VERSIONS_COMPARED)
            origin = closest_version(draft.read(path) or b"", (data for group in versions for data in group))
        merge_old_copy(draft, path, origin, before[path] or b"", list(before), self._workspace.now)
        returned = [block.id for block in Document(path, draft.text(path)).blocks if block.id not in {"", *present}]
        put_back = f", and put back {named_ids(returned)}" if returned else ""
        self._store.notices.append(
            f".context/{path} was saved from an old copy. amem kept the newer values{put_back}. Reload the file."
        )

    def survey(self) -> HandEdits:
        """Reports the edits in a tracked store. It changes nothing, since git's deliberate changes look the same."""
        before = self.acknowledged(self.paths)
        after: Files = {path: self._store.read(path) for path in self.paths}
        new = Version(after)
        returned = [path for path in self.paths if self._returned_secrets(after[path], before[path])]
        returned += [path for key in new if key[1] in self._purged for path in new.paths(key)]
        if returned:
            self._store.notices.append(
                f".context/{returned[0]} holds text that was purged. Before you commit it to git, purge it again."
            )
        pairs = ((was, now) for _, was, now in compare(Version(before), new) if was and now)
        edited = [
            was.id for was, now in pairs if was.stamps == now.stamps and differences(was, with_old_layout(was, now))
        ]
        return HandEdits(edited, [], [])


def report_hand_edits(workspace: Workspace, edits: HandEdits, commit: str) -> None:
    undo = f"`amem undo {commit[:7]}`"
    notices = workspace.store.notices
    if edits.removed:
        restore = f"`amem restore {' '.join(edits.removed)}`" if len(edits.removed) <= _IDS_NAMED else undo
        notices.append(f"Archived what was missing from the files: {named_ids(edits.removed)}. {restore} undoes that.")
    if edits.lost_notes:
        notices.append(f"Notes on {named_ids(edits.lost_notes)} were removed outside amem. {undo} undoes that.")
    if len(edits.edited) >= _MASS_EDIT_ENTRIES:
        notices.append(
            f"{len(edits.edited)} entries were edited outside amem, perhaps by a formatter. {undo} undoes that."
        )


def named_ids(ids: list[str]) -> str:
    more = f" and {len(ids) - _IDS_NAMED} more" if len(ids) > _IDS_NAMED else ""
    return ", ".join(ids[:_IDS_NAMED]) + more


def _undo_formatting(draft: Draft, before: Files) -> None:
    def restore_layout(path: str, *, is_formatted: bool) -> bool:
        text = draft.text(path)
        restored = unformatted(path, (before[path] or b"").decode(), text, is_formatted=is_formatted)
        draft.write(path, restored)
        return restored != text

    unclear = [path for path in before if not restore_layout(path, is_formatted=False)]
    if len(unclear) < len(before):
        # A formatter that shows in one file has been through the others too.
        for path in unclear:
            restore_layout(path, is_formatted=True)
        if not draft.exists(PRETTIER_CONFIG):
            draft.write(PRETTIER_CONFIG, PRETTIER_RULE)


def _readable_document(draft: Draft, path: str) -> Document | None:
    data = draft.read(path)
    if data is None or not place_of(path).holds_entries or has_conflicts(data):
        return None
    try:
        return Document(path, decode_markdown(data, path))
    except AmemError:
        return None


def _versions_of(history: History, path: str) -> Iterator[bytes]:
    """Yields the committed versions of a file in this copy of the store, newest first."""
    blobs = (history.changes(revision).get(path, (None, None))[1] for revision in history.first_parents())
    return (history.blob(blob) or b"" for blob in blobs if blob)
