"""Converts an entry to a Graphiti episode. The episode's name identifies the entry and its version for everyone."""

import re
from hashlib import sha256
from typing import NamedTuple

from agent_mem.model.entry import WORDING, Entry

_NAME = re.compile(r"amem:([a-z0-9]+):([0-9]{1,20}):([0-9a-f]{8})")


class Version(NamedTuple):
    id: str
    # This is when the entry was last reworded, annotated, forgotten or restored.
    stamp: int
    # This hash of the text distinguishes edits by hand, which have no stamp.
    digest: str

    @property
    def name(self) -> str:
        return f"amem:{self.id}:{self.stamp}:{self.digest}"


def body_of(entry: Entry) -> str:
    """Returns the text of an entry's episode: its wording, followed by its notes."""
    return "\n".join((entry.wording, *(f"Note: {note.text}" for note in entry.active_notes)))


def version_of(entry: Entry) -> Version:
    stamps = [stamp for field, stamp in entry.stamps if field in (*WORDING, "forgotten", "withdrawn")]
    stamp = max([0, *stamps, *(note.time for note in entry.notes)])
    return Version(entry.id, stamp, sha256(body_of(entry).encode(errors="replace")).hexdigest()[:8])


def parse_version_name(name: str) -> Version | None:
    """Parses an episode's name. Returns None for an episode that amem did not send."""
    found = _NAME.fullmatch(name)
    return Version(found[1], int(found[2]), found[3]) if found else None
