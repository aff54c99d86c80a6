"""Decides which changes need the user's approval, and how the user's own changes reach an approved version."""

from collections.abc import Mapping
from typing import NamedTuple

from agent_mem.model.entry import WORDING, Entry, differences
from agent_mem.model.ids import derived_id
from agent_mem.model.locations import MAIN
from agent_mem.model.standing import is_standing, substance


class Copy(NamedTuple):
    path: str
    entry: Entry


# These are an entry's copies by layer. There are none if the entry does not exist.
Copies = Mapping[str, Copy]
# Review deals with entries and with whole pinned files. A file that does not exist is None.
Content = Copies | bytes | None


def seen_from(copies: Copies, layer: str) -> Entry | None:
    copy = copies.get(layer) or copies.get(MAIN)
    return copy.entry if copy else None


def revived(copies: Copies) -> Copies:
    return {layer: Copy(path, entry._replace(forgotten=0, superseded=0)) for layer, (path, entry) in copies.items()}


def digest_of(content: Content) -> str:
    """Returns a digest that changes with what a reader would notice, or "" if nothing is in force."""
    if isinstance(content, bytes):
        # git may check a file out with either line end.
        return derived_id(content.replace(b"\r\n", b"\n").hex())
    in_force = [(layer, found) for layer, copy in sorted((content or {}).items()) if (found := substance(copy.entry))]
    return derived_id(ascii(in_force)) if in_force else ""


def layers_to_review(level: str, approved: Copies, current: Copies) -> list[str]:
    """Returns the layers, main first, in which the entry has changed in a way that waits at this level of review."""
    known = [substance(copy.entry) for copy in approved.values()]
    layers = []
    for layer in dict.fromkeys((MAIN, *sorted(current))):
        old, new = seen_from(approved, layer), seen_from(current, layer)
        # The merge of a branch only moves a version that was approved there.
        is_known = substance(old) == substance(new) or (substance(new) and substance(new) in known)
        if not is_known and (level == "all" or is_standing(old) or is_standing(new)):
            layers.append(layer)
    return layers


def with_own_change(approved: Copies, before: Copies, after: Copies) -> Copies:
    """Returns the approved copies with the user's change from `before` to `after`, and with nothing else of `before`.

    Otherwise a new tag or a compaction would approve the teammate's text that the entry has in its file.
    """
    if not before:
        return after
    result = {layer: copy for layer, copy in approved.items() if layer in after or layer not in before}
    for layer, (path, now) in after.items():
        base, was = seen_from(approved, layer), seen_from(before, layer)
        if not base and layer not in before and not was:
            # The user merged or restored a branch, so the entry comes from there.
            origin = next(iter(before))
            base, was = seen_from(approved, origin), before[origin].entry
        if base and was:
            result[layer] = Copy(path, _changed_like(base, was, now, [copy.entry for copy in before.values()]))
    return result


def _changed_like(base: Entry, was: Entry, now: Entry, earlier: list[Entry]) -> Entry:
    their_words = {
        getattr(one, name) for one in earlier for name in WORDING if getattr(one, name) != getattr(base, name)
    }
    values = {
        name: value
        for name, value in differences(was, now).items()
        if all(getattr(one, name) != value for one in earlier)
        and not (name in WORDING and any(words and words in value for words in their_words))
    }
    notes = set(now.notes).difference(*(one.notes for one in earlier))
    return base._replace(**values).with_notes(*notes)
