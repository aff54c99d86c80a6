"""Defines an entry, and the stamps that let two copies of it merge.

A stamp is a field's name with the time at which that field changed.
"""

from typing import Any, NamedTuple
from zlib import crc32

IMPORTANCES = ("critical", "high", "normal", "low")
NOTE_KINDS = ("decision", "preference", "learning", "task", "question", "note", "progress", "info")
KINDS = (*NOTE_KINDS, "pattern", "mistake", "lesson", "outcome", "session")

# This is the `source` of a session's summary that the hooks wrote.
FROM_HOOKS = "hooks"

# A preference that the user stated is sent to a model with these words before it.
FOLLOW = "Follow this preference of the user: "

# These fields hold an entry's own text.
WORDING = ("text", "title", "problem", "resolution")

# Release 1.0 does not know these fields, and keeps their words in `extra`.
NEWER_FIELDS = ("scope",)

# Each field keeps this many stamps. That is enough to distinguish a later change from a concurrent one, and it keeps
# the entry's comment from growing for ever.
_STAMPS_PER_FIELD = 16

Stamps = tuple[tuple[str, int], ...]


class Ref(NamedTuple):
    """A reference to lines of the project's code. Without line numbers, it refers to the whole file."""

    path: str
    first: int = 0
    last: int = 0
    fingerprint: str = ""
    # A loose reference is a path that the text merely mentions. It is only checked for existence.
    loose: bool = False


class Note(NamedTuple):
    time: int
    author: str
    text: str


class Entry(NamedTuple):
    """One item of memory. Times are in milliseconds, and 0 means "not set"."""

    id: str
    created: int
    text: str = ""
    title: str = ""
    problem: str = ""
    resolution: str = ""
    kind: str = "note"
    tags: tuple[str, ...] = ()
    importance: str = "normal"
    # The file that holds the entry while it is live on main.
    home: str = "memory/notes.md"
    author: str = ""
    session: str = ""
    code_branch: str = ""
    code_commit: str = ""
    source: str = ""
    refs: tuple[Ref, ...] = ()
    valid_from: int = 0
    valid_until: int = 0
    supersedes: str = ""
    superseded_by: str = ""
    # Each state has its own field, so that a later compaction in another clone cannot undo a forget.
    superseded: int = 0
    archived: int = 0
    forgotten: int = 0
    done: int = 0
    # The day on which a reflection flagged the entry as stale.
    stale: str = ""
    # Notes are never removed, so `undo` withdraws a note by listing its time here.
    withdrawn: tuple[int, ...] = ()
    # Words in the comment that this release does not know.
    extra: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    stamps: Stamps = ()
    # The paths and globs of the project where the entry applies. With none, it applies everywhere.
    scope: tuple[str, ...] = ()

    @property
    def state(self) -> str:
        if self.forgotten:
            return "forgotten"
        if self.superseded:
            return "superseded"
        return "archived" if self.archived else "live"

    @property
    def is_lesson(self) -> bool:
        return bool(self.problem or self.resolution)

    @property
    def body(self) -> str:
        """Returns the text. For a lesson, returns all of its parts, without a title that only repeats them."""
        if not self.is_lesson:
            return self.text
        pair = " — ".join(filter(None, (self.problem, self.resolution)))
        title = "" if self.title.split() in (pair.split(), self.problem.split()) else self.title
        return "\n".join(filter(None, (title, self.text, pair)))

    @property
    def wording(self) -> str:
        """Returns the title and the body as one text."""
        return f"{self.title}\n{self.text}".strip() if self.title and not self.is_lesson else self.body

    @property
    def active_notes(self) -> tuple[Note, ...]:
        """Returns the notes that have not been withdrawn."""
        return tuple(note for note in self.notes if note.time not in self.withdrawn)

    @property
    def updated(self) -> int:
        """Returns the time of the latest change or note, or else the time of creation."""
        return max((self.created, *(stamp for _, stamp in self.stamps), *(note.time for note in self.notes)))

    def has_expired(self, now: int) -> bool:
        return 0 < self.valid_until <= now

    def stamps_of(self, field: str) -> list[int]:
        """Returns the times at which `field` changed, oldest first."""
        return [stamp for name, stamp in self.stamps if name == field]

    def stamp_of(self, field: str) -> int:
        """Returns the time at which `field` last changed, or 0 if it never did."""
        return max(self.stamps_of(field), default=0)

    def next_stamp(self, now: int) -> int:
        """Returns a stamp later than all of the entry's others, even if the clock is behind."""
        return max(now, self.updated + 1, 1)

    def changed(self, now: int, **values: Any) -> "Entry":
        """Returns a copy with these values, and with a new stamp for each one that differs."""
        values = {name: value for name, value in values.items() if getattr(self, name) != value}
        stamp = self.next_stamp(now)
        if stamp > now + 1:
            # Two clones with slow clocks would pick the same stamp, and a merge would then assume that each had seen
            # the other's change. An offset that depends on the change keeps the stamps distinct.
            stamp += crc32(repr((now, values)).encode()) % 1000
        # Without a stamp on `extra`, release 1.0 could not tell which value of a newer field is the later one.
        stamped = [*values, "extra"] if values.keys() & NEWER_FIELDS else values
        stamps = merge_stamps(self.stamps, tuple((name, stamp) for name in stamped))
        return self._replace(stamps=stamps, **values)

    def replaced_by(self, successor: "Entry", now: int) -> "Entry":
        """Returns the entry as superseded. It was true until its successor is, unless it had expired before."""
        end = self.valid_until if self.has_expired(now) else successor.valid_from or successor.created
        return self.changed(now, superseded=now, superseded_by=successor.id, valid_until=end)

    def with_notes(self, *notes: Note) -> "Entry":
        return self._replace(notes=tuple(sorted({*self.notes, *notes})))


FIELDS = tuple(name for name in Entry._fields if name not in ("id", "notes", "stamps"))


def is_stated_preference(kind: str, source: str) -> bool:
    """Whether an entry is a preference that was saved as the user's, and not one that came with an import."""
    return kind == "preference" and not source


def differences(old: Entry, new: Entry) -> dict[str, Any]:
    """Returns the new value of each field that differs."""
    pairs = zip(Entry._fields, old, new, strict=True)
    return {name: value for name, earlier, value in pairs if earlier != value and name in FIELDS}


def merge_stamps(ours: Stamps, theirs: Stamps) -> Stamps:
    """Returns the sorted union of the stamps, keeping only the newest `_STAMPS_PER_FIELD` for each field."""
    stamps = sorted({*ours, *theirs})
    # A stamp is dropped if the one `_STAMPS_PER_FIELD` positions ahead still belongs to the same field.
    return tuple(
        (name, stamp)
        for ahead, (name, stamp) in enumerate(stamps, _STAMPS_PER_FIELD)
        if ahead >= len(stamps) or stamps[ahead][0] != name
    )
