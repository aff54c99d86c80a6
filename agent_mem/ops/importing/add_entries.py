"""Adding entries from outside to the store, so that doing it twice changes nothing."""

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


class Arrival(NamedTuple):
    layer: str
    # Its id may be empty and its time 0.
    entry: Entry
    # The source of an entry that is new here and names none.
    source: str = ""


def take_in(change: Change, arrivals: Iterable[Arrival]) -> Counter[str]:
    """Counts them as "added", "updated" and "unchanged"."""
    workspace = change.workspace
    purged = change.draft.purged_ids()
    taken: dict[tuple[str, str], Entry] = {}
    counts: Counter[str] = Counter()
    for layer, entry, source in arrivals:
        scope = Scope(layer, ANY_STATE)
        if not entry.id:
            if find_same(workspace, entry, scope):
                counts["unchanged"] += 1
                continue
            # From its text, so that teammates who import one file get one entry.
            entry = entry._replace(id=derived_id(entry.wording))
        known = taken.get((layer, entry.id)) or taken.get((MAIN, entry.id))
        if not known:
            known = entry_in(workspace, layer, entry.id)
        if not entry.created:
            entry = entry._replace(created=known.created if known else workspace.now)
        merged = merge_copies(known, entry) if known else entry._replace(source=entry.source or source)
        if merged == known or entry.id in purged:
            counts["unchanged"] += 1
            continue
        counts["updated" if known else "added"] += 1
        taken[layer, entry.id] = merged
        change.put(merged, layer)
    return counts
