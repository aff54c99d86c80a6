"""Making one entry of two copies."""

from collections.abc import Iterable
from functools import reduce
from zlib import crc32

from agent_mem.model.entry import Entry, Note, differences, united_stamps
from agent_mem.model.markdown.reflow import with_old_layout

# Fields that a person chose, so that a value which loses is worth a note.
_AUTHORED = ("text", "title", "problem", "resolution", "kind", "tags", "importance", "refs", "valid_from")


def join(ours: Entry, theirs: Entry) -> Entry:
    """Field by field, the higher stamp wins. Commutative, associative and idempotent."""
    if ours == theirs:
        return ours
    values = {
        name: value for name, value in differences(ours, theirs).items() if _rank(theirs, name) > _rank(ours, name)
    }
    joined = ours._replace(stamps=united_stamps(ours.stamps, theirs.stamps), **values)
    return joined.with_notes(*theirs.notes)


def _rank(entry: Entry, name: str) -> tuple[int, int, int, str]:
    value, stamp = getattr(entry, name), entry.stamp_of(name)
    written = repr(value)
    # Among values never changed the fuller one wins: the npm tool cut its copies to their first line.
    fullness = 0 if stamp or value == Entry._field_defaults.get(name) else len(written)
    return stamp, fullness, crc32(written.encode()), written


def merge_copies(ours: Entry, theirs: Entry) -> Entry:
    """The join, with a note for each value that lost to a change made without sight of it."""
    joined = join(ours, theirs)
    notes = []
    for name in differences(ours, theirs).keys() & _AUTHORED:
        winner, loser = (ours, theirs) if getattr(joined, name) == getattr(ours, name) else (theirs, ours)
        if _was_overruled(name, winner, loser):
            notes.append(Note(loser.stamp_of(name) or loser.created, "", _lost_value(name, loser)))
    return joined.with_notes(*notes) if notes else joined


def unite(copies: Iterable[Entry], *, has_wrapped_copy: bool = False) -> Entry:
    """`has_wrapped_copy` says that a live file holds a copy whose comment a formatter moved off the first line.

    Release 1.0 did not see that id, so it archived the entry as removed by hand and went on showing the copy.
    """
    entry = reduce(merge_copies, copies)
    return entry.changed(0, forgotten=0) if has_wrapped_copy else entry


def _was_overruled(name: str, winner: Entry, loser: Entry) -> bool:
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


def _lost_value(name: str, loser: Entry) -> str:
    value = getattr(loser, name)
    if isinstance(value, tuple):
        value = ", ".join(item if isinstance(item, str) else item.path for item in value)
    return f"Other version of the {name.replace('_', ' ')}: {value or '(none)'}"


def stamp_edits_since(ancestor: Entry, entry: Entry, now: int) -> Entry:
    """A copy that differs from the ancestor under the same stamps was edited by hand. One with fewer is just older."""
    if any(entry.stamp_of(name) < ancestor.stamp_of(name) for name in differences(ancestor, entry)):
        return entry
    # A note that is missing was not dropped, only not yet seen.
    return stamp_hand_edits(ancestor, with_old_layout(ancestor, entry, str.split).with_notes(*ancestor.notes), now)


def stamp_hand_edits(before: Entry, edited: Entry, now: int) -> Entry:
    """`edited`, with a stamp on each field that changed without one, and on the notes it dropped."""
    unstamped = {
        name: value
        for name, value in differences(before, edited).items()
        if edited.stamp_of(name) <= before.stamp_of(name)
    }
    dropped = [note.time for note in before.standing_notes if note.time not in {n.time for n in edited.notes}]
    if dropped:
        unstamped["withdrawn"] = tuple(sorted({*edited.withdrawn, *dropped}))
    if not unstamped:
        return edited
    unedited = edited._replace(
        stamps=united_stamps(before.stamps, edited.stamps),
        **{name: getattr(before, name) for name in unstamped},
    )
    return unedited.changed(now, **unstamped)
