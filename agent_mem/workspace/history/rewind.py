"""Shows the entries as they read at an earlier time."""

from agent_mem.index.lookups import rows_changed_after
from agent_mem.model.entry import WORDING, Entry
from agent_mem.workspace.history.committed import changes_to, first_on_main
from agent_mem.workspace.workspace import Workspace


def rewind_index(workspace: Workspace, moment: int) -> None:
    """Switches to an in-memory copy of the index, in which each entry reads as it did at `moment`."""
    index = workspace.index
    rows = rows_changed_after(index, moment)
    fields = (*WORDING, "kind", "tags", "importance")
    reworded = {row.entry.id for row in rows if any(row.entry.stamp_of(name) > moment for name in fields)}
    then: dict[str, Entry] = {}
    for revision, (layer, before, after) in changes_to(workspace, reworded) if reworded else ():
        for version in filter(None, (before or (after and first_on_main(workspace, revision, layer, after)), after)):
            if then.get(version.id, version).updated <= version.updated <= moment:
                then[version.id] = version
    rewound = {}
    for row in rows:
        earlier = then.get(row.entry.id, row.entry)
        notes = tuple(note for note in row.entry.notes if note.time <= moment)
        entry = row.entry._replace(notes=notes, **{name: getattr(earlier, name) for name in fields})
        if entry != row.entry:
            rewound[row.num] = entry
    if rewound:
        index.reword(rewound)
