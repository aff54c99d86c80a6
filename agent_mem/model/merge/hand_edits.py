"""Turning edits made outside amem into changes that merge: absence never deletes, only a tombstone does."""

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


def part_copied_entries(draft: Draft, files: Sequence[str], before: Files) -> None:
    """Give an id of its own to each entry that was typed over a copy of another. Joined, one would hide the other.

    amem stamps what it rewords, so only a hand leaves two wordings with the same stamps.
    """
    old = Version(before)
    new = Version({path: data for path in files if not has_conflicts(data := draft.read(path))})
    for key in (key for key in new if len(new.paths(key)) > 1):
        documents = map(draft.document, dict.fromkeys(new.paths(key)))
        copies = [(file, block, file.read(block)) for file in documents for block in file.blocks_of(key[1])]
        was = old.entry(key)
        kept = next((entry for *_, entry in copies if was and entry.wording == was.wording), copies[0][2])
        for document, block, entry in copies:
            if not block.twins and entry.stamps == kept.stamps and entry.wording != kept.wording:
                document.give_id(block, derived_id(entry.id, entry.wording))


def record_hand_edits(draft: Draft, before: Files, now: int, paths_of: Callable[[str, str], list[str]]) -> HandEdits:
    """Stamp what changed in these files since `before`, and archive as forgotten what they dropped.

    `paths_of(layer, id)` gives the files of the store that have a copy.
    """
    # Markers can cut an entry in two, which is nobody's edit.
    before = {path: data for path, data in before.items() if not has_conflicts(draft.read(path))}
    new = Version({path: draft.read(path) for path in before})
    old = Version({path: data for path, data in before.items() if path not in new.unreadable})
    edits = HandEdits([], [], [])
    purged = draft.purged_ids()
    for layer, was, edited in compare(old, new):
        if not was or was.id in purged:
            continue
        if edited:
            if (stamped := stamp_hand_edits(was, edited, now)) != edited:
                draft.put(stamped, layer, new.paths((layer, was.id)))
                (edits.edited if stamped.withdrawn == edited.withdrawn else edits.lost_notes).append(was.id)
        elif any(path not in before for path in paths_of(layer, was.id)):
            continue
        # Dropping a branch's copy of main's entry takes back the branch's change, not the entry.
        elif layer == MAIN or not paths_of(MAIN, was.id):
            draft.put(was.changed(now, forgotten=was.forgotten or now), layer)
            edits.removed.append(was.id)
    return edits
