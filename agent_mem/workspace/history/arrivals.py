"""Finds in the store's history how entries came and went, which their own fields do not say."""

import re

from agent_mem.model import times
from agent_mem.model.locations import place_of
from agent_mem.store.history.head import read_head
from agent_mem.store.history.repository import History, Revision
from agent_mem.workspace.history.events import Event, operation_of
from agent_mem.workspace.workspace import Workspace

_FOREIGN_ID = rb"<!-- id:(\w+)[^>\n]* source:(?!jsonl:)[\w-]+:"


class Arrivals:
    def __init__(self, workspace: Workspace) -> None:
        # This maps the id of each record of another tool to the import that brought it.
        self.imports: dict[str, Event] = {}
        # These went to someone's personal store, and left a forgotten copy.
        self.moved_away: set[str] = set()
        if head := read_head(workspace.store).commit:
            with History(workspace.store) as history:
                for revision in history.ancestry(head):
                    self._note(history, revision)

    def _note(self, history: History, revision: Revision) -> None:
        if revision.trailers.get("moved") == "away":
            self.moved_away.update(revision.trailers.get("entries", "").split())
        elif operation_of(revision) == "import":
            blobs = [pair for path, pair in history.changes(revision).items() if place_of(path).holds_entries]
            before, after = (_foreign_ids([history.blob(pair[side]) or b"" for pair in blobs]) for side in (0, 1))
            event = Event(times.iso(revision.time), revision.author, "import", revision.commit, {})
            self.imports |= dict.fromkeys(after - before, event)


def _foreign_ids(files: list[bytes]) -> set[str]:
    """Returns the ids of the entries from another tool's files. amem's own JSON Lines say who saved each, and when."""
    return {found.decode() for data in files for found in re.findall(_FOREIGN_ID, data)}
