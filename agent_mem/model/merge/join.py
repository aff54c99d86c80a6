"""Merges two copies of an entry into one."""

from collections.abc import Iterable
from functools import reduce
from zlib import crc32

from agent_mem.model.entry import WORDING, Entry, Note, differences, merge_stamps
from agent_mem.model.markdown.reflow import with_old_layout

# A person chose the values of these fields, so a value that loses a conflict is kept as a note.
_AUTHORED_FIELDS = (*WORDING, "kind", "tags", "importance", "refs", "valid_from", "scope")


def join(ours: Entry, theirs: Entry) -> Entry:
    """Merges two copies field by field: the later stamp wins. This is commutative, associative and idempotent."""
    if ours == theirs:
        return ours
    values = {
        name: value for name, value in differences(ours, theirs).items() if _rank(theirs, name) > _rank(ours, name)
    }
    joined = ours._replace(stamps=merge_stamps(ours.stamps, theirs.stamps), **values)
    return joined.with_notes(*theirs.notes)


def _rank(entry: Entry, name: str) -> tuple[int, int, int, str]:
    """Returns the sort key that decides whose value of a field wins. Ties break the same way on every machine."""
    value, stamp = getattr(entry, name), entry.stamp_of(name)
    serialised = repr(value)
    # If neither value was ever changed, the longer one wins, because the npm tool cut its copies to their first line.
    length = 0 if stamp or value == Entry._field_defaults.get(name) else len(serialised)
    return stamp, length, crc32(serialised.encode()), serialised


def merge_copies(ours: Entry, theirs: Entry) -> Entry:
    """Joins two copies, and adds a note for each value that lost to a concurrent change."""
    joined = join(ours, theirs)
    notes = []
    for name in differences(ours, theirs).keys() & _AUTHORED_FIELDS:
        winner, loser = (ours, theirs) if getattr(joined, name) == getattr(ours, name) else (theirs, ours)
        if _lost_a_conflict(name, winner, loser):
            notes.append(Note(loser.stamp_of(name) or loser.created, "", _lost_value_note(name, loser)))
    return joined.with_notes(*notes) if notes else joined


def merge_all_copies(copies: Iterable[Entry], *, has_wrapped_copy: bool = False) -> Entry:
    """Merges all the copies of an entry.

    `has_wrapped_copy` means that a live file holds a copy whose comment a formatter moved off the first line. Release
    1.0 missed the id in such a copy, so it archived the entry as removed by hand while still showing the copy. The
    entry is therefore not treated as forgotten.
    """
    entry = reduce(merge_copies, copies)
    return entry.changed(0, forgotten=0) if has_wrapped_copy else entry


def _lost_a_conflict(name: str, winner: Entry, loser: Entry) -> bool:
    """Whether the loser's value of a field is worth a note: the winner replaced it without having seen it."""
    stamp, value = loser.stamp_of(name), getattr(loser, name)
    if stamp != winner.stamp_of(name):
        return bool(stamp) and stamp not in winner.stamps_of(name)
    if not stamp and (name == "kind" or value == Entry._field_defaults[name]):
        return False
    if not isinstance(value, str):
        return True
    # The npm tool cut its copies to their first line, and a formatter changes the spacing.
    kept = getattr(winner, name)
    return not kept.startswith(value + "\n") and kept.split() != value.split()


def _lost_value_note(name: str, loser: Entry) -> str:
    """Returns the text of the note that keeps the loser's value of a field."""
    value = getattr(loser, name)
    if isinstance(value, tuple):
        value = ", ".join(item if isinstance(item, str) else item.path for item in value)
    return f"Other version of the {name.replace('_', ' ')}: {value or '(none)'}"


def stamp_edits_since(ancestor: Entry, entry: Entry, now: int) -> Entry:
    """Stamps the hand edits made to `entry` since `ancestor`.

    A field that differs but has the same stamp was edited by hand. If a field has an earlier stamp, `entry` is just an
    older copy, and is returned unchanged.
    """
    if any(entry.stamp_of(name) < ancestor.stamp_of(name) for name in differences(ancestor, entry)):
        return entry
    # A missing note was not deleted: this copy has just not received it yet.
    return stamp_hand_edits(ancestor, with_old_layout(ancestor, entry, str.split).with_notes(*ancestor.notes), now)


def stamp_hand_edits(before: Entry, edited: Entry, now: int) -> Entry:
    """Returns `edited` with a new stamp on each field that changed without one. Deleted notes become withdrawn."""
    unstamped = {
        name: value
        for name, value in differences(before, edited).items()
        if edited.stamp_of(name) <= before.stamp_of(name)
    }
    dropped = [note.time for note in before.active_notes if note.time not in {n.time for n in edited.notes}]
    if dropped:
        unstamped["withdrawn"] = tuple(sorted({*edited.withdrawn, *dropped}))
    if not unstamped:
        return edited
    unedited = edited._replace(
        stamps=merge_stamps(before.stamps, edited.stamps),
        **{name: getattr(before, name) for name in unstamped},
    )
    return unedited.changed(now, **unstamped)
