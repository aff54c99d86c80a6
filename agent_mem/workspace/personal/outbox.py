"""Keeps personal entries in the project's `.local/` while a sandbox forbids writing to the personal store."""

import os
import sqlite3
from contextlib import suppress

from agent_mem.errors import AmemError
from agent_mem.index.index import Index
from agent_mem.index.rows import pack, unpack
from agent_mem.model.entry import Entry
from agent_mem.model.locations import MAIN
from agent_mem.store.local_files import PERSONAL_OUTBOX
from agent_mem.store.personal import personal_store
from agent_mem.workspace.append import append, find_same
from agent_mem.workspace.personal.opening import create_personal_store, personal_workspace
from agent_mem.workspace.workspace import Workspace


def why_not_writable(personal: Workspace) -> str:
    """Makes the personal store if need be. Returns why it cannot be written, or "" if it can."""
    try:
        create_personal_store(personal)
        # Some sandboxes refuse only the write itself, so asking for the permissions would not do.
        with personal.locked():
            return ""
    except (OSError, sqlite3.OperationalError) as error:
        return str(getattr(error, "strerror", "") or error)


def require_writable(personal: Workspace) -> Workspace:
    if cause := why_not_writable(personal):
        raise AmemError(
            f"Nothing was saved: the personal store in {personal.store.root} cannot be written ({cause}).",
            "Run the command outside the sandbox, or set AMEM_HOME to a folder that amem may write.",
        )
    return personal


def waiting_entries(workspace: Workspace) -> list[Entry]:
    return list(map(unpack, workspace.store.load_sealed(PERSONAL_OUTBOX).get("entries", ())))


def keep_for_later(workspace: Workspace, entry: Entry) -> Entry:
    """Adds the entry unless one with the same text waits already, and returns the one that waits."""
    with workspace.locked():
        entries = waiting_entries(workspace)
        if same := [other for other in entries if (other.body, other.home) == (entry.body, entry.home)]:
            return same[0]
        workspace.store.save_sealed(PERSONAL_OUTBOX, {"entries": list(map(pack, (*entries, entry)))})
    return entry


def deliver(workspace: Workspace) -> None:
    """Moves the waiting entries to the personal store, if that can be written now."""
    personal = personal_workspace(workspace)
    with suppress(AmemError, OSError):
        if not waiting_entries(workspace) or why_not_writable(personal):
            return
        with workspace.locked(), personal.locked():
            for entry in waiting_entries(workspace):
                if not personal.index.has_id(entry.id) and not find_same(personal, entry):
                    append(personal, entry)
                    _retire_predecessor(personal, entry)
            os.remove(workspace.store.local(PERSONAL_OUTBOX))


def _retire_predecessor(personal: Workspace, entry: Entry) -> None:
    from agent_mem.workspace.lookup import entry_in
    from agent_mem.workspace.transaction import changing

    if entry.supersedes and (old := entry_in(personal, MAIN, entry.supersedes)) and not old.superseded:
        with changing(personal, "supersede") as change:
            change.subject = f"supersede: {old.id} by {entry.id}"
            change.put(old.replaced_by(entry, personal.now))


def waiting_index(workspace: Workspace, entries: list[Entry]) -> Index:
    """Returns an index of the waiting entries, so that they are found like any other."""
    index = workspace.keep_open(Index(personal_store(workspace.store.project), 0, in_memory=True))
    index.fill("", [(MAIN, entry.home, entry) for entry in entries], {})
    return index
