"""`inbox`, with `accept` and `reject`: deciding about what amem picked up, and about teammates' held changes."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import times
from agent_mem.model.reach import reach_named
from agent_mem.model.standing import is_pinned
from agent_mem.ops.save.remember import lesson, remember, split_lesson
from agent_mem.store.local.inbox_file import FIX, Inbox, Item, changing_inbox
from agent_mem.workspace.inbox import InboxItem, current_items, public_item
from agent_mem.workspace.lookup import id_prefix
from agent_mem.workspace.records import Record
from agent_mem.workspace.review.items import TeammateItem, decide, teammate_items
from agent_mem.workspace.review.switch import held_by_review
from agent_mem.workspace.validation import entry_text
from agent_mem.workspace.workspace import Workspace

TEAMMATE = "teammate"


class InboxListing(NamedTuple):
    items: list[InboxItem]
    total: int
    # This many changes by others wait too, but were not asked for.
    not_listed: int | None = None


class Accepted(NamedTuple):
    entries: list[Record]
    # These changes by others are now in force.
    approved: list[InboxItem] | None = None


class Rejected(NamedTuple):
    items: list[InboxItem]


def inbox(workspace: Workspace, *, teammates: bool = True) -> InboxListing:
    """Lists the changes by others that wait for review, and what amem picked up and nobody has confirmed.

    Each group is newest first. Without `teammates`, the changes are only counted.
    """
    items = list(map(public_item, reversed(current_items(workspace))))
    held = held_by_review(workspace)
    if held and teammates:
        items = [*map(_public, reversed(teammate_items(workspace))), *items]
    return InboxListing(items, len(items), held.waiting if held and not teammates else None)


def _public(item: TeammateItem) -> InboxItem:
    change = item.described
    return InboxItem(
        item.id, TEAMMATE, change.text, times.iso(item.since), change.author, item.importance, True, change
    )


def inbox_accept(
    workspace: Workspace,
    *ids: str,
    text: str | None = None,
    importance: str | None = None,
    all: bool = False,
    globally: bool = False,
    private: bool = False,
    teammates: bool = True,
) -> Accepted:
    """Makes each item an ordinary entry, or approves it if it is a teammate's change. `all` takes every item.

    `text` replaces the words of a single item, and `globally` or `private` saves it in the personal store. A change
    that was rejected can still be accepted, by its entry's id or its file's path. Without `teammates`, none is taken.
    """
    reach = reach_named(globally=globally, private=private)
    items, changes = _chosen(workspace, ids, all, teammates)
    if changes and (text is not None or importance or reach):
        raise AmemError(
            "A teammate's change is accepted as it is, so nothing was changed.",
            "Accept it without options. `amem update` can then change it, for the whole team.",
        )
    if text is not None and len(items) != 1:
        raise AmemError("A new text fits only one item.", "Accept the items one by one.")
    text = None if text is None else entry_text(workspace, text)
    _decide(workspace, changes, accepts=True)
    entries = []
    for item in items:
        # The entry is saved first, so that a crash in between loses nothing.
        entries.append(_save(workspace, item, text, importance or item.importance, globally, private))
        with changing_inbox(workspace.store) as box:
            box.remove([item])
    return Accepted(entries, list(map(_public, changes)) or None)


def inbox_reject(workspace: Workspace, *ids: str, all: bool = False, teammates: bool = True) -> Rejected:
    """Drops each item for good, or with `all`, every item. The same words are not offered again.

    A teammate's change stays in the store, but is kept from your agent. Without `teammates`, none is taken.
    """
    items, changes = _chosen(workspace, ids, all, teammates)
    _decide(workspace, changes, accepts=False)
    with changing_inbox(workspace.store) as box:
        box.reject(items)
    return Rejected([*map(_public, changes), *map(public_item, items)])


def _decide(workspace: Workspace, changes: list[TeammateItem], *, accepts: bool) -> None:
    if not changes:
        return
    decide(workspace, changes, accepts=accepts)
    if accepts and workspace.config.flag("hooks.sync_rules"):
        from agent_mem.ops.install.sync_rules import refresh_rules

        refresh_rules(workspace)


def _save(workspace: Workspace, item: Item, text: str | None, importance: str, globally: bool, private: bool) -> Record:
    if item.source != FIX:
        kind = item.kind or None
        return remember(
            workspace, text or item.text, kind=kind, importance=importance, globally=globally, private=private
        )
    problem, resolution = split_lesson(text or "")
    if not (problem and resolution):
        # The error's own words stay, since they bring the lesson back.
        problem, resolution = item.problem, text or item.text
    return lesson(
        workspace, problem=problem, resolution=resolution, importance=importance, globally=globally, private=private
    )


def _separate(words: str) -> list[str]:
    """Splits a list of ids. A path is left whole, since it may have a space or a comma."""
    return [words] if "/" in words else words.replace(",", " ").split() or [""]


def _names_target(given: str, target: str) -> bool:
    if is_pinned(target):
        return given.removeprefix(".context/") == target
    return bool(id_prefix(given)) and target.startswith(id_prefix(given))


def _chosen(
    workspace: Workspace, ids: Sequence[str], takes_all: bool, teammates: bool
) -> tuple[list[Item], list[TeammateItem]]:
    """Returns the items with these ids or starts of ids. It raises before anything is changed if one is unknown."""
    if takes_all == bool(ids):
        raise AmemError("Give the items' ids, or else --all.", "`amem inbox` lists them.")
    changes = teammate_items(workspace, with_rejected=not takes_all) if teammates and workspace.is_reviewed else []
    if takes_all:
        return current_items(workspace), changes
    items: list[Item | TeammateItem] = [*Inbox(workspace.store).items, *changes]
    chosen = {}
    for given in (word for words in ids for word in _separate(words)):
        prefix = id_prefix(given)
        found = [item for item in items if prefix and item.id.startswith(prefix)]
        found = found or [change for change in changes if _names_target(given, change.target)]
        if len(found) != 1:
            cause = "is the start of several ids" if found else "is not in the inbox"
            raise AmemError(f'"{given[:60]}" {cause}, so nothing was changed.', "`amem inbox` lists the items.")
        chosen[found[0].id] = found[0]
    return (
        [item for item in chosen.values() if isinstance(item, Item)],
        [item for item in chosen.values() if isinstance(item, TeammateItem)],
    )
