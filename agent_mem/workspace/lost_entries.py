"""In a tracked store: memory that left the files and that only the store's own history still holds."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_mem.model.encoding import lenient_text
from agent_mem.model.entry import Entry
from agent_mem.model.markdown.document import Document
from agent_mem.model.merge.entry_diff import Version, differing_lines
from agent_mem.model.paths import is_hidden, is_store_path
from agent_mem.model.times import DAY
from agent_mem.store.history.head import read_head
from agent_mem.store.history.head_cache import blob_id
from agent_mem.store.history.repository import History
from agent_mem.store.project import tracking
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.outside_edits import OutsideEdits
from agent_mem.workspace.workspace import Workspace

# A loss that nobody has restored after this long counts as deliberate.
_REPORTED_FOR = 30 * DAY


class Vanished(NamedTuple):
    layer: str
    entry: Entry
    path: str
    # The entry's comment, or else its first line. It identifies this version in the project's git history.
    mark: str


class Losses(NamedTuple):
    # The last content of each file that is gone.
    files: dict[str, bytes]
    # The lost entries of files that still exist.
    entries: list[Vanished]


class _Edit(NamedTuple):
    path: str
    before: bytes
    after: bytes | None


def vanished_entries(workspace: Workspace) -> Iterator[Vanished]:
    """Yields the last version of each entry that is in the history but in no file, the most recent loss first."""
    return _vanished(workspace, _edits_outside_amem(workspace, 0))


def find_losses(workspace: Workspace) -> Losses:
    """Returns the files and entries that are neither in the store nor in the project's git.

    Whatever git holds on a branch or in a stash is no loss, because a checkout, a revert or a stash removed it on
    purpose.
    """
    store = workspace.store
    edits = list(_edits_outside_amem(workspace, workspace.now - _REPORTED_FOR))
    entries = not_in_git(workspace, list(_vanished(workspace, iter(edits))))
    gone = {edit.path: edit.before for edit in reversed(edits) if edit.after is None and not store.exists(edit.path)}
    present = {blob_id(store.read(path) or b"") for path in store.scan()} if gone else set()

    def is_lost(path: str) -> bool:
        if any(lost.path == path for lost in entries):
            return True
        has_prose = Document(path, lenient_text(gone[path])).statements()
        return bool(has_prose) and blob_id(gone[path]) not in present and not tracking.ever_had(store, path)

    files = {path: data for path, data in gone.items() if is_lost(path)}
    return Losses(files, [lost for lost in entries if lost.path not in files])


def not_in_git(workspace: Workspace, vanished: list[Vanished]) -> list[Vanished]:
    """Keeps the entries whose last version is in no commit of the project."""
    if not vanished or not tracking.has_git() or not tracking.holder_of(workspace.store):
        return vanished
    written = tracking.lines_written_since(workspace.store, min(lost.entry.updated for lost in vanished) - DAY)
    marks = {*re.findall(r"<!-- id:[^<>]*-->", written), *(line[1:].strip() for line in written.split("\n"))}
    return [lost for lost in vanished if lost.mark not in marks]


def overwritten_entries(workspace: Workspace, edits: OutsideEdits) -> list[Vanished]:
    """Returns the entries saved since the last commit that neither the files nor the project's git have."""
    saved = {append.id for appends in edits.appends.values() for append in appends}
    return not_in_git(
        workspace, [lost for lost in _vanished(workspace, _pending(workspace, edits)) if lost.entry.id in saved]
    )


def _pending(workspace: Workspace, edits: OutsideEdits) -> Iterator[_Edit]:
    before = edits.acknowledged(edits.paths)
    return (_Edit(path, data, workspace.store.read(path)) for path, data in before.items() if data)


def _edits_outside_amem(workspace: Workspace, since: int) -> Iterator[_Edit]:
    """Yields the changes to files that no amem command made, newest first."""
    store = workspace.store
    if not is_tracked(store) or not tracking.has_git() or not tracking.holder_of(store) or not read_head(store).commit:
        return
    yield from _pending(workspace, OutsideEdits(workspace))
    with History(store) as history:
        for revision in history.first_parents():
            if revision.time < since:
                break
            if revision.trailers.get("operation") in ("commit", "checkpoint"):
                for path, (old, new) in history.changes(revision).items():
                    if old and is_store_path(path) and not is_hidden(path):
                        yield _Edit(path, history.blob(old) or b"", history.blob(new))


def _vanished(workspace: Workspace, edits: Iterator[_Edit]) -> Iterator[Vanished]:
    seen = workspace.store.purged_ids()
    for path, before, after in edits:
        version = Version({path: differing_lines(before, after)[0]})
        for document in version.documents.values():
            for block in document.blocks:
                if block.id and block.id not in seen and not workspace.index.has_id(block.id):
                    seen.add(block.id)
                    comment = re.search(r"<!-- id:[^<>]*-->", block.raw)
                    mark = comment[0] if comment else block.raw.partition("\n")[0].strip()
                    yield Vanished(document.place.layer, document.read(block), path, mark)
