"""Gathers the pinned files for the review page, with who wrote which of their lines."""

import os
from collections import defaultdict
from collections.abc import Iterator
from difflib import unified_diff
from typing import NamedTuple

from agent_mem.model import times
from agent_mem.model.encoding import lenient_text
from agent_mem.model.markdown.front_matter import without_front_matter
from agent_mem.model.paths import STORE_FOLDER
from agent_mem.model.secrets.redaction import masked
from agent_mem.model.standing import is_pinned
from agent_mem.ops.review.page_entries import held_state
from agent_mem.store.history.folder_changes import folder_changes
from agent_mem.store.history.head import read_head
from agent_mem.store.history.repository import History
from agent_mem.store.identity import current_identity
from agent_mem.store.local_files import REVIEW_PINNED
from agent_mem.store.project.past_files import content_at
from agent_mem.store.project.store_commits import store_commits
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.history.committers import as_event
from agent_mem.workspace.history.events import BY_HAND, Event, operation_of
from agent_mem.workspace.history.timeline import saved_at
from agent_mem.workspace.sources import readable_personal
from agent_mem.workspace.workspace import Workspace


class PinnedFile(NamedTuple):
    path: str
    text: str
    # The first event made the file. Each has the lines that it removed and added, as its change to "lines".
    history: list[Event]
    is_personal: bool
    # This is "waiting" or "rejected" if review keeps this version from the user's agent.
    held: str | None
    # The file was pinned once, and only its history is left.
    is_unpinned: bool = False


def pinned_files(workspace: Workspace) -> list[PinnedFile]:
    """Returns the project's pinned files, and then the user's own."""
    files = list(_files_of(workspace))
    with readable_personal(workspace) as personal:
        files += _files_of(personal) if personal else ()
    return files


def _files_of(workspace: Workspace) -> Iterator[PinnedFile]:
    store = workspace.store
    paths = sorted(filter(is_pinned, store.scan("system/")))
    for path, events, committed in (_from_project if is_tracked(store) else _from_store)(workspace, paths):
        lines = _changed_lines(committed, store.read(path))
        if any(lines):
            time, author = times.iso(saved_at(workspace, [path])), current_identity(store).name
            events = [*events, Event(time, author, BY_HAND, None, {"lines": lines})]
        # `write` leaves a new file to the next commit, so that cannot be told from an edit by hand.
        events = [event._replace(operation="edit") if event.operation == BY_HAND else event for event in events]
        text = without_front_matter(store.lenient_text(path)).strip()
        yield PinnedFile(path, text, events, store.is_personal, held_state(workspace, path), path not in paths)


def _from_project(workspace: Workspace, paths: list[str]) -> Iterator[tuple[str, list[Event], bytes | None]]:
    """Yields each file's events and committed text. In a tracked store, only the project's git knows the authors."""
    for path in paths:
        commits = store_commits(workspace.store, path)
        events = [
            as_event(commit, {"lines": ["\n".join(commit.removed), "\n".join(commit.added)]}) for commit in commits
        ]
        yield path, events, content_at(os.path.dirname(workspace.store.root), "HEAD", f"{STORE_FOLDER}/{path}")


def _from_store(workspace: Workspace, paths: list[str]) -> Iterator[tuple[str, list[Event], bytes | None]]:
    """Yields each file's events and committed text, from the store's own history. That has unpinned files too."""
    head = read_head(workspace.store).commit
    if not head:
        yield from ((path, [], None) for path in paths)
        return
    with History(workspace.store) as history:
        events, blobs = workspace.store.cached(REVIEW_PINNED, head, lambda: _events(history)), history.files(head)
        for path in sorted({*paths, *filter(is_pinned, events)}):
            yield path, list(map(Event._make, events.get(path, []))), history.blob(blobs.get(path))


def _events(history: History) -> dict[str, list[Event]]:
    events = defaultdict(list)
    for revision, path, before, after in folder_changes(history, "system"):
        if any(lines := _changed_lines(before, after)):
            time = times.iso(revision.time)
            events[path].append(Event(time, revision.author, operation_of(revision), revision.commit, {"lines": lines}))
    return events


def _changed_lines(before: bytes | None, after: bytes | None) -> list[str]:
    """Returns the lines that were removed and those that were added, without blank ones."""
    # Whole texts are masked, because a changed line alone may not look like a part of a credential.
    old, new = (list(filter(str.strip, masked(lenient_text(data)).splitlines())) for data in (before, after))
    lines = list(unified_diff(old, new, n=0, lineterm=""))[2:]
    return ["\n".join(line[1:] for line in lines if line[0] == sign) for sign in "-+"]
