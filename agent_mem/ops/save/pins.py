"""`pin` and `unpin`: moving a file into and out of `system/`, whose files every session starts with."""

import posixpath
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.locations import CONFIG, PURGED, ROADMAP, place_of
from agent_mem.model.markdown.document import Document
from agent_mem.ops.save.files import file_not_found, on_branch
from agent_mem.workspace.review.switch import refuse_if_held
from agent_mem.workspace.transaction import changing
from agent_mem.workspace.workspace import Workspace


class Moved(NamedTuple):
    source: str
    # This equals `source` if the file was already in place.
    target: str


def pin(workspace: Workspace, path: str) -> Moved:
    """Moves a file to `system/`, so that every snapshot includes it. `path` is relative to `.context/`."""
    path = workspace.store.checked(path)
    if not workspace.store.exists(path):
        candidates = (on_branch(workspace, path), f"memory/{path}")
        path = next(filter(workspace.store.exists, candidates), path)
    if path in (CONFIG, PURGED, ROADMAP):
        raise AmemError(f"Cannot pin {path}: amem reads it where it is.", "Pin a file of memory/.")
    if place_of(path).state != "live":
        raise AmemError(f"Cannot pin {path}: it is archived.", "`amem restore` brings it out of the archive.")
    target = path if path.startswith("system/") else f"system/{posixpath.basename(path)}"
    return _move(workspace, "pin", path, target)


def unpin(workspace: Workspace, path: str) -> Moved:
    """Moves a pinned file from `system/` to `memory/`, so that snapshots no longer include its whole text."""
    path = "system/" + workspace.store.checked(path).removeprefix("system/")
    return _move(workspace, "unpin", workspace.store.checked(path), f"memory/{posixpath.basename(path)}")


def _move(workspace: Workspace, operation: str, source: str, target: str) -> Moved:
    with changing(workspace, operation) as change:
        draft = change.draft
        if not draft.exists(source):
            raise file_not_found(workspace, source)
        if source == target:
            return Moved(source, target)
        if draft.exists(workspace.store.writable(target)):
            raise AmemError(f"Cannot {operation} {source}: {target} already exists.", "Rename one of the two first.")
        change.subject = f"{operation}: {source} -> {target}"
        change.keeps_file_rules = False
        text = draft.text(source)
        entries = list(Document(source, text).entries()) if place_of(target).holds_entries else []
        # The move is the user's own change, so it would approve whatever the file holds.
        refuse_if_held(workspace, [source, *(entry.id for entry in entries)])
        draft.write(target, text)
        draft.write(source, None)
        # Each entry gets a newly stamped `home`, so that it stays here when merged with a copy in the old file.
        for entry in entries:
            draft.document(target).put(entry.changed(workspace.now, home=target))
        change.names_entries = False
    return Moved(source, target)
