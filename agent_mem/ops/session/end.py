"""`session end`: saving a summary of where work stopped."""

from typing import NamedTuple

from agent_mem.model import times
from agent_mem.model.entry import Entry
from agent_mem.model.locations import SESSIONS
from agent_mem.ops.revise.compact import archive_entries
from agent_mem.workspace.append import append, with_origin
from agent_mem.workspace.lookup import record_by_id
from agent_mem.workspace.records import Record
from agent_mem.workspace.transaction import changing, commit_pending
from agent_mem.workspace.validation import entry_text
from agent_mem.workspace.workspace import Workspace


class SessionEnded(NamedTuple):
    entry: Record
    archived: int
    commit: str | None


def session_entry(workspace: Workspace, summary: str) -> Entry:
    """Returns an unsaved entry for the summary, whose home is today's file of sessions."""
    return Entry("", 0, summary, kind="session", home=f"{SESSIONS}{times.day(workspace.now)}.md")


def session_end(workspace: Workspace, summary: str) -> SessionEnded:
    """Saves a summary of where work stopped, for the next session's snapshot, and commits.

    It also archives the entries of low importance that are older than `compact.retain_days`.
    """
    summary = entry_text(workspace, summary, "summary")
    with workspace.locked():
        entry = with_origin(workspace, session_entry(workspace, summary))
        append(workspace, entry)
        commit = commit_pending(workspace, f"session: ended ({entry.id})")
        archived, compaction = workspace.read_index(lambda: _archive_unimportant(workspace))
        return SessionEnded(record_by_id(workspace, entry.id), archived, compaction or commit or None)


def _archive_unimportant(workspace: Workspace) -> tuple[int, str]:
    """Archives old entries of low importance. Returns how many there were, and the commit."""
    with changing(workspace, "compact") as change:
        change.keeps_file_rules = False
        archived = sum(archive_entries(change, ["low"]).values())
        change.subject = f"compact: archived {archived} items of low importance"
    return archived, change.commit
