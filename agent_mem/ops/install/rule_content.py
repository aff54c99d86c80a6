"""Selects the memory that belongs in a rule file."""

from functools import partial

from agent_mem.index.listings import CRITICAL, HIGH, newest_in_group
from agent_mem.model.agent_files import rule_text
from agent_mem.model.entry import Entry
from agent_mem.store.recognition import is_store
from agent_mem.workspace.gate import Audience, admit, in_each, pinned_paths
from agent_mem.workspace.workspace import Workspace

# This is more entries than could ever fit in a block.
_MAX_ENTRIES = 700


def rule_content(workspace: Workspace, *, is_teams: bool = False) -> rule_text.Content:
    """Returns the pinned files and the critical and high-importance entries that the gate admits to rule files."""
    if not is_store(workspace.store.root):
        return rule_text.Content()
    audience = Audience(is_rule_file=True, is_teams=is_teams)

    def entries(group: str) -> list[Entry]:
        rows = admit(workspace, audience, in_each(partial(newest_in_group, group=group, limit=_MAX_ENTRIES))).rows
        # The index's order differs between machines, so the entries are sorted to make the block the same everywhere.
        return sorted((row.entry for row in rows), key=lambda entry: (-entry.created, entry.id))

    pinned = admit(workspace, audience, paths=pinned_paths(workspace)).files
    return rule_text.Content(pinned, entries(CRITICAL), entries(HIGH))
