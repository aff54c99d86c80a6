"""`inbox`, with `accept` and `reject`: deciding about what amem picked up."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.ops.save.remember import lesson, remember, split_lesson
from agent_mem.store.local.inbox_file import FIX, Inbox, Item, changing_inbox
from agent_mem.workspace.inbox import InboxItem, current_items, public_item
from agent_mem.workspace.records import Record
from agent_mem.workspace.validation import entry_text
from agent_mem.workspace.workspace import Workspace


class InboxListing(NamedTuple):
    items: list[InboxItem]
    total: int


class Accepted(NamedTuple):
    entries: list[Record]


class Rejected(NamedTuple):
    items: list[InboxItem]


def inbox(workspace: Workspace) -> InboxListing:
    """Lists what amem picked up and nobody has confirmed, newest first. It stays on this machine until accepted."""
    items = list(map(public_item, reversed(current_items(workspace))))
    return InboxListing(items, len(items))


def inbox_accept(
    workspace: Workspace, *ids: str, text: str | None = None, importance: str | None = None, all: bool = False
) -> Accepted:
    """Makes each item an ordinary entry, or with `all`, every item. `text` replaces the words of a single item."""
    items = _chosen(workspace, ids, all)
    if text is not None and len(items) != 1:
        raise AmemError("A new text fits only one item.", "Accept the items one by one.")
    text = None if text is None else entry_text(workspace, text)
    entries = []
    for item in items:
        # The entry is saved first, so that a crash in between loses nothing.
        entries.append(_save(workspace, item, text, importance or item.importance))
        with changing_inbox(workspace.store) as box:
            box.remove([item])
    return Accepted(entries)


def inbox_reject(workspace: Workspace, *ids: str, all: bool = False) -> Rejected:
    """Drops each item for good, or with `all`, every item. The same words are not offered again."""
    items = _chosen(workspace, ids, all)
    with changing_inbox(workspace.store) as box:
        box.reject(items)
    return Rejected(list(map(public_item, items)))


def _save(workspace: Workspace, item: Item, text: str | None, importance: str) -> Record:
    if item.source != FIX:
        return remember(workspace, text or item.text, kind=item.kind or None, importance=importance)
    problem, resolution = split_lesson(text or "")
    if not (problem and resolution):
        # The error's own words stay, since they bring the lesson back.
        problem, resolution = item.problem, text or item.text
    return lesson(workspace, problem=problem, resolution=resolution, importance=importance)


def _chosen(workspace: Workspace, ids: Sequence[str], takes_all: bool) -> list[Item]:
    """Returns the items with these ids or starts of ids. It raises before anything is changed if one is unknown."""
    if takes_all == bool(ids):
        raise AmemError("Give the items' ids, or else --all.", "`amem inbox` lists them.")
    if takes_all:
        return current_items(workspace)
    items, chosen = Inbox(workspace.store).items, []
    for given in (word for words in ids for word in words.replace(",", " ").split() or [""]):
        prefix = given.strip("[]").removeprefix("id:").lower()
        found = [item for item in items if prefix and item.id.startswith(prefix)]
        if len(found) != 1:
            cause = "is the start of several ids" if found else "is not in the inbox"
            raise AmemError(f'"{given[:60]}" {cause}, so nothing was changed.', "`amem inbox` lists the items.")
        chosen += found
    return list(dict.fromkeys(chosen))
