"""Merges entries in amem's own format into the store. Importing the same entries twice changes nothing."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from agent_mem.index.scope import ANY_STATE, Scope
from agent_mem.model.entry import Entry
from agent_mem.model.ids import derived_id
from agent_mem.model.locations import MAIN
from agent_mem.model.merge.join import merge_copies
from agent_mem.workspace.append import find_same
from agent_mem.workspace.lookup import entry_in
from agent_mem.workspace.transaction import Change


class IncomingEntry(NamedTuple):
    """An entry that was read from a file, and the layer that it goes to."""

    layer: str
    # If the file had no id or creation time for the entry, they are empty and 0.
    entry: Entry
    # This becomes the entry's `source` if the entry is new to the store and has none.
    default_source: str = ""


def add_entries(change: Change, incoming: Iterable[IncomingEntry]) -> Counter[str]:
    """Merges the entries into `change`, and returns how many were "added", "updated" and "unchanged"."""
    workspace = change.workspace
    purged = change.draft.purged_ids()
    imported: dict[tuple[str, str], Entry] = {}
    counts: Counter[str] = Counter()
    for layer, entry, default_source in incoming:
        scope = Scope(layer, ANY_STATE)
        if not entry.id:
            if find_same(workspace, entry, scope):
                counts["unchanged"] += 1
                continue
            # The id is derived from the text, so that teammates who import the same file get the same entry.
            entry = entry._replace(id=derived_id(entry.wording))
        known = imported.get((layer, entry.id)) or imported.get((MAIN, entry.id))
        if not known:
            known = entry_in(workspace, layer, entry.id)
        if not entry.created:
            entry = entry._replace(created=known.created if known else workspace.now)
        merged = merge_copies(known, entry) if known else entry._replace(source=entry.source or default_source)
        if merged == known or entry.id in purged:
            counts["unchanged"] += 1
            continue
        counts["updated" if known else "added"] += 1
        imported[layer, entry.id] = merged
        change.put(merged, layer)
    return counts
