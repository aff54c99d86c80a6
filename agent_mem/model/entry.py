"""An entry, and the stamps that let two copies of it merge."""

from typing import Any, NamedTuple
from zlib import crc32

IMPORTANCES = ("critical", "high", "normal", "low")
NOTE_KINDS = ("decision", "preference", "learning", "task", "question", "note", "progress", "info")
KINDS = (*NOTE_KINDS, "pattern", "mistake", "lesson", "outcome", "session")

WORDING = ("text", "title", "problem", "resolution")

# Enough to tell "changed after it" from "changed beside it", without a comment that grows for ever.
_STAMPS_KEPT = 16

Stamps = tuple[tuple[str, int], ...]


class Ref(NamedTuple):
    """A place in the project's code. Without lines it is the whole file."""

    path: str
    first: int = 0
    last: int = 0
    fingerprint: str = ""
    # Only named in the text, so all that matters is that it exists.
    loose: bool = False


class Note(NamedTuple):
    time: int
    author: str
    text: str


class Entry(NamedTuple):
    """Times are milliseconds, and 0 means "not set"."""

    id: str
    created: int
    text: str = ""
    title: str = ""
    problem: str = ""
    resolution: str = ""
    kind: str = "note"
    tags: tuple[str, ...] = ()
    importance: str = "normal"
    # The file that holds it while it is live on main.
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
    # One field for each state, so that a later compaction elsewhere cannot undo a forget.
    superseded: int = 0
    archived: int = 0
    forgotten: int = 0
    done: int = 0
    # The day on which a reflection flagged it.
    stale: str = ""
    # Notes are a set that only grows, so `undo` lists here the times of those that it took back.
    withdrawn: tuple[int, ...] = ()
    # Words in the comment that this release does not know.
    extra: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    stamps: Stamps = ()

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
        """The text; for a lesson, all of its parts with none said twice."""
        if not self.is_lesson:
            return self.text
        pair = " — ".join(filter(None, (self.problem, self.resolution)))
        title = "" if self.title.split() in (pair.split(), self.problem.split()) else self.title
        return "\n".join(filter(None, (title, self.text, pair)))

    @property
    def wording(self) -> str:
        """The title and the body."""
        return f"{self.title}\n{self.text}".strip() if self.title and not self.is_lesson else self.body

    @property
    def standing_notes(self) -> tuple[Note, ...]:
        return tuple(note for note in self.notes if note.time not in self.withdrawn)

    @property
    def updated(self) -> int:
        return max((self.created, *(stamp for _, stamp in self.stamps), *(note.time for note in self.notes)))

    def stamps_of(self, field: str) -> list[int]:
        """When `field` changed, oldest first."""
        return [stamp for name, stamp in self.stamps if name == field]

    def stamp_of(self, field: str) -> int:
        return max(self.stamps_of(field), default=0)

    def next_stamp(self, now: int) -> int:
        """Above all earlier ones, so that a slow clock still moves forward."""
        return max(now, self.updated + 1, 1)

    def changed(self, now: int, **values: Any) -> "Entry":
        """A copy with these values, in which each one that differs is stamped."""
        values = {name: value for name, value in values.items() if getattr(self, name) != value}
        stamp = self.next_stamp(now)
        if stamp > now + 1:
            # Two slow clocks would count up alike, and each side's change would pass for one that the other had seen.
            stamp += crc32(repr((now, values)).encode()) % 1000
        stamps = united_stamps(self.stamps, tuple((name, stamp) for name in values))
        return self._replace(stamps=stamps, **values)

    def with_notes(self, *notes: Note) -> "Entry":
        return self._replace(notes=tuple(sorted({*self.notes, *notes})))


FIELDS = tuple(name for name in Entry._fields if name not in ("id", "notes", "stamps"))


def differences(old: Entry, new: Entry) -> dict[str, Any]:
    """The new value of each field that differs."""
    return {name: getattr(new, name) for name in FIELDS if getattr(old, name) != getattr(new, name)}


def united_stamps(ours: Stamps, theirs: Stamps) -> Stamps:
    every = sorted({*ours, *theirs})
    return tuple(
        (name, stamp)
        for place, (name, stamp) in enumerate(every, _STAMPS_KEPT)
        if place >= len(every) or every[place][0] != name
    )
