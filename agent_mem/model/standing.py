"""Defines standing memory, which reaches every session, and what counts as a change to an entry."""

from agent_mem.model.entry import WORDING, Entry
from agent_mem.model.locations import HANDOFFS
from agent_mem.model.paths import is_hidden

# A model is shown these fields, or they decide when it gets the entry.
_TELLING_FIELDS = (*WORDING, "kind", "importance", "tags", "scope", "valid_from", "valid_until", "author", "source")


def is_pinned(path: str) -> bool:
    return path.startswith("system/") and not is_hidden(path)


def is_in_force(entry: Entry | None) -> bool:
    return entry is not None and not entry.forgotten and not entry.superseded


def is_standing(entry: Entry | None) -> bool:
    """Whether the entry is an open handoff, a preference, or of critical or high importance."""
    if not entry or not is_in_force(entry):
        return False
    is_open_handoff = entry.home == HANDOFFS and not entry.done
    return is_open_handoff or entry.kind == "preference" or entry.importance in ("critical", "high")


def substance(entry: Entry | None) -> dict[str, object]:
    """Returns what a reader would notice of an entry, by field. It is empty for one that is not in force."""
    if not entry or not is_in_force(entry):
        return {}
    return {name: getattr(entry, name) for name in _TELLING_FIELDS} | {
        "notes": tuple(note.text for note in entry.active_notes),
        "refs": tuple(ref.path for ref in entry.refs),
        "done": bool(entry.done),
        "stale": bool(entry.stale),
        "standing": is_standing(entry),
        # Archiving takes a standing entry out of the snapshot. For any other, it is routine.
        "archived": bool(entry.archived) and is_standing(entry),
    }
