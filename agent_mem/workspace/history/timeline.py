"""The whole history of an entry: who changed it, and what it said before."""

import os
from collections.abc import Collection, Iterable, Iterator

from agent_mem.index.rows import Row
from agent_mem.model import times
from agent_mem.model.locations import place_of
from agent_mem.model.merge.entry_diff import Key
from agent_mem.store import disk
from agent_mem.store.history.head import read_head
from agent_mem.store.history.head_cache import pending_paths
from agent_mem.store.history.repository import History
from agent_mem.store.identity import current_identity
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.history.committed import committed_events, compared
from agent_mem.workspace.history.committers import with_committers
from agent_mem.workspace.history.events import BY_HAND, Event, Histories, branch_of, changed_fields, key_of
from agent_mem.workspace.workspace import Workspace


def events_of(workspace: Workspace, row: Row) -> list[Event]:
    """Returns the events of this copy of the entry, oldest first and starting with its creation."""
    events = completed(workspace, [row], committed_events(workspace, [row])).get(key_of(row), [])
    return [Event(times.iso(row.entry.created), row.entry.author or None, "created", None, {}), *events]


def completed(workspace: Workspace, rows: list[Row], committed: Histories) -> Histories:
    """Adds what the store's history lacks: edits that are not yet committed, and the authors in a tracked store."""
    histories = dict(committed)
    for key, event in _uncommitted_events(workspace, {row.entry.id for row in rows}):
        histories[key] = [*histories.get(key, []), event]
    return with_committers(workspace, rows, histories) if is_tracked(workspace.store) else histories


def _uncommitted_events(workspace: Workspace, ids: Collection[str]) -> Iterator[tuple[Key, Event]]:
    store, head = workspace.store, read_head(workspace.store)
    paths = [path for path in pending_paths(store, head) if place_of(path).holds_entries]
    if not head.commit or not paths:
        return
    with History(store) as history:
        blobs = history.files(head.commit)
        contents = {path: (history.blob(blobs.get(path)), store.read(path)) for path in paths}
    for layer, before, after in compared(contents, ids):
        changes = changed_fields(before, after) if before and after else {}
        # A formatter changes only the spacing.
        if after and any(str(old).split() != str(new).split() for old, new in changes.values()):
            time = times.iso(saved_at(workspace, [path for path in paths if place_of(path)[:2] == (layer, after.home)]))
            yield (layer, after.id), Event(time, current_identity(store).name, BY_HAND, None, changes, branch_of(layer))


def saved_at(workspace: Workspace, paths: Iterable[str]) -> int:
    """Returns the time at which the last of these files was saved."""
    files = filter(os.path.exists, map(workspace.store.absolute, paths))
    return max((int(os.path.getmtime(file) * 1000) for file in files), default=disk.now())
