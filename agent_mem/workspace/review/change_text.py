"""Describes someone's change to an entry or a pinned file, for the person who is to judge it."""

from difflib import unified_diff
from typing import NamedTuple

from agent_mem.model.encoding import plain
from agent_mem.model.entry import WORDING, Entry
from agent_mem.model.secrets.redaction import masked
from agent_mem.model.standing import substance
from agent_mem.model.times import day


class Described(NamedTuple):
    """A change as programs see it. The names of these fields are a public interface."""

    # This is an entry's id, or the path of a pinned file.
    target: str
    # This is "added", "changed" or "removed".
    change: str
    # For an entry this is its text, and for a file the lines that differ, each after a + or a -.
    text: str
    # These say what kind of entry it is, or which of its fields changed, as in "importance: normal → critical".
    details: list[str]
    # The entry's earlier text, if that changed.
    before: str | None = None
    author: str | None = None


def entry_change(old: Entry | None, new: Entry | None) -> Described:
    """Describes the change between two versions, of which at least one is in force."""
    was, now = substance(old), substance(new)
    entry = new if now else old
    assert entry
    details = [entry.kind, *([entry.importance] if entry.importance != "normal" else [])]
    if not (was and now):
        details += [f"note: {note.text}" for note in entry.active_notes]
        return Described(entry.id, "added" if now else "removed", masked(entry.wording), list(map(masked, details)))
    assert old
    changed = [name for name in now if was[name] != now[name] and name not in (*WORDING, "standing")]
    details = [word for word, name in zip(details, ("kind", "importance"), strict=False) if name not in changed]
    details += [f"{name}: {_shown(was[name])} → {_shown(now[name])}" for name in changed]
    before = masked(old.wording) if old.wording != entry.wording else None
    return Described(entry.id, "changed", masked(entry.wording), list(map(masked, details)), before)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) and value:
        return day(value)
    return ("; ".join(value) if isinstance(value, tuple) else str(value or "")) or "none"


def file_change(path: str, old: str | None, new: str | None) -> Described:
    """Describes the change between two texts of a pinned file. None means that there is no such file."""
    was, now = (masked(plain(text or "")).splitlines() for text in (old, new))
    lines = [line for line in list(unified_diff(was, now, n=0, lineterm=""))[2:] if line[0] != "@" and line[1:].strip()]
    change = "changed"
    if old is None or new is None:
        change = "added" if old is None else "removed"
    return Described(masked(path), change, "\n".join(f"{line[0]} {line[1:]}" for line in lines), ["pinned"])
