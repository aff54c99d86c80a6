"""Saves a new entry in the user's own store, for all their projects or for this one."""

from collections.abc import Callable

from agent_mem.index.rows import Row
from agent_mem.model.entry import Entry
from agent_mem.model.locations import MAIN
from agent_mem.workspace.append import with_origin
from agent_mem.workspace.lookup import find_row, records
from agent_mem.workspace.personal.holder import run_in
from agent_mem.workspace.personal.opening import personal_workspace, private_home
from agent_mem.workspace.personal.outbox import keep_for_later, require_writable, why_not_writable
from agent_mem.workspace.records import Record
from agent_mem.workspace.workspace import Workspace


def placed(workspace: Workspace, entry: Entry, *, is_private: bool) -> Entry:
    """Returns the entry with its home in the personal store. A global one cites no project's code."""
    if is_private:
        return entry._replace(home=private_home(workspace, entry.home))
    return entry._replace(refs=())


def save_personal(
    workspace: Workspace, entry: Entry, supersedes: str | None, save: Callable[[Workspace, Entry], Record]
) -> Record:
    """Calls `save` in the personal store, or keeps the entry in the project until that can be written."""
    personal = personal_workspace(workspace)
    if cause := why_not_writable(personal):
        if supersedes is not None:
            entry = entry._replace(supersedes=find_row(personal, supersedes).entry.id)
        return save_later(workspace, with_origin(workspace, entry), cause)
    return run_in(personal, workspace, lambda chosen: save(chosen, entry))


def save_later(workspace: Workspace, entry: Entry, cause: str) -> Record:
    root = personal_workspace(workspace).store.root
    if workspace.store.is_personal:
        # No project's store can keep the entry.
        require_writable(workspace)
    waiting = keep_for_later(workspace, entry)
    workspace.warn(
        f"{root} cannot be written from here ({cause}). The entry is safe in .context/.local, which is never shared. "
        "It counts already, and the next hook or command outside the sandbox moves it."
    )
    row = Row(0, MAIN, waiting.home, 1, waiting, is_personal=True)
    return records(workspace, [row])[0]._replace(duplicate=waiting is not entry)
