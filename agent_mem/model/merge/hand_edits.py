"""Turns edits made outside amem into stamped changes that can be merged.

A merge never deletes an entry just because one side lacks it, so an entry removed by hand is archived as forgotten.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from agent_mem.model.encoding import lenient_text
from agent_mem.model.ids import derived_id
from agent_mem.model.locations import MAIN
from agent_mem.model.markdown.conflict_markers import find_conflicts
from agent_mem.model.markdown.draft import Draft, Files
from agent_mem.model.merge.entry_diff import Version, compare
from agent_mem.model.merge.join import stamp_hand_edits


class HandEdits(NamedTuple):
    """The ids of the entries that were changed outside amem."""

    edited: list[str]
    removed: list[str]
    lost_notes: list[str]


def has_conflicts(data: bytes | None) -> bool:
    return bool(data and b"<<<<<<<" in data and find_conflicts(lenient_text(data)))


def split_copied_entries(draft: Draft, files: Sequence[str], before: Files) -> None:
    """Gives a new id to each entry that someone made by copying another, id included, and rewording the copy.

    Otherwise the two would be merged, and one would hide the other. amem adds a stamp whenever it rewords an entry, so
    two wordings with the same stamps can only come from a hand edit.
    """
    old = Version(before)
    new = Version({path: data for path in files if not has_conflicts(data := draft.read(path))})
    for key in (key for key in new if len(new.paths(key)) > 1):
        documents = map(draft.document, dict.fromkeys(new.paths(key)))
        copies = [(file, block, file.read(block)) for file in documents for block in file.blocks_of(key[1])]
        previous = old.entry(key)
        original = next((entry for *_, entry in copies if previous and entry.wording == previous.wording), copies[0][2])
        for document, block, entry in copies:
            if not block.twins and entry.stamps == original.stamps and entry.wording != original.wording:
                document.change_id(block, derived_id(entry.id, entry.wording))


def record_hand_edits(draft: Draft, before: Files, now: int, paths_of: Callable[[str, str], list[str]]) -> HandEdits:
    """Stamps the entries that changed in these files since `before`, and archives the removed ones as forgotten.

    `paths_of(layer, id)` returns the files of the store that hold a copy of an entry.
    """
    # Conflict markers can cut an entry in two, which must not be mistaken for an edit.
    before = {path: data for path, data in before.items() if not has_conflicts(draft.read(path))}
    new = Version({path: draft.read(path) for path in before})
    old = Version({path: data for path, data in before.items() if path not in new.unreadable})
    edits = HandEdits([], [], [])
    purged = draft.purged_ids()
    for layer, previous, edited in compare(old, new):
        if not previous or previous.id in purged:
            continue
        if edited:
            if (stamped := stamp_hand_edits(previous, edited, now)) != edited:
                draft.put(stamped, layer, new.paths((layer, previous.id)))
                if stamped.withdrawn == edited.withdrawn:
                    edits.edited.append(previous.id)
                else:
                    edits.lost_notes.append(previous.id)
        elif any(path not in before for path in paths_of(layer, previous.id)):
            continue  # Another file still has a copy.
        # Removing a branch's copy of an entry on main only reverts the branch's change. It does not forget the entry.
        elif layer == MAIN or not paths_of(MAIN, previous.id):
            draft.put(previous.changed(now, forgotten=previous.forgotten or now), layer)
            edits.removed.append(previous.id)
    return edits
