"""What waits in the inbox: all that amem picked up, except what memory holds by now."""

import os
from collections.abc import Iterable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from agent_mem.index.listings import newest_notes
from agent_mem.index.scope import Scope
from agent_mem.model import times
from agent_mem.model.entry import Entry
from agent_mem.model.ids import id_from_bytes
from agent_mem.model.text.explicit_requests import ASKING_WORDS
from agent_mem.model.text.similarity import NEGATIONS, SOME_NUMBER, is_number, stem, terms_of, words_of
from agent_mem.store.local.inbox_file import FIX, Inbox, Item, changing_inbox
from agent_mem.store.local_files import INBOX
from agent_mem.workspace.sources import sources_for
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.workspace.review.change_text import Described

_RECENT_ENTRIES = 40
# An entry from the same stretch of work is the agent's version of an item if they share this much of the shorter text.
# Any other entry must have nearly all of the item's words.
_SAME_WORK, _SHARE_IN_SAME_WORK, _SHARE_OTHERWISE = times.HOUR, 0.5, 0.8
_COMMON_WORDS = "use test code file project repo user run error fail fix change pass write here"
_COMMON_TERMS = terms_of(" ".join((_COMMON_WORDS, *ASKING_WORDS))) | {SOME_NUMBER}


class InboxItem(NamedTuple):
    """An item as programs see it. The names of these fields are a public interface."""

    id: str
    # This is "prompt", "fix", "learned" or "teammate".
    source: str
    text: str
    created: str
    author: str | None
    importance: str
    # The item is drawn from someone else's words, and reaches no agent until it is accepted.
    held: bool
    # For a teammate's change, this says what changed.
    change: "Described | None" = None


def public_item(item: Item) -> InboxItem:
    created = times.iso(item.created)
    return InboxItem(item.id, item.source, item.wording, created, item.author or None, item.importance, item.is_held)


def item_id(text: str) -> str:
    """Returns an id that ignores letter case, punctuation and the way in which the user asked."""
    from hashlib import sha256

    words = words_of(text.replace("'", "").replace("\u2019", ""))
    kept = ("not" if word in NEGATIONS else stem(word) for word in words if word not in ASKING_WORDS)
    return id_from_bytes(sha256((" ".join(filter(None, kept)) or text).encode(errors="replace")).digest())


def has_inbox(workspace: Workspace) -> bool:
    return os.path.exists(workspace.store.local(INBOX))


def waiting(workspace: Workspace, items: list[Item] | None = None) -> list[Item]:
    """Returns the inbox's items, or those given, that none of the newest entries repeats."""
    items = Inbox(workspace.store).items if items is None else items
    if not items:
        return []
    since = min(item.since for item in items)
    recent = sources_for(workspace, Scope(workspace.branch, since=since)).each(
        partial(newest_notes, limit=_RECENT_ENTRIES)
    )
    return [item for item in items if not _is_among(item, (row.entry for row in recent))]


def current_items(workspace: Workspace) -> list[Item]:
    """Returns the items that are nowhere in memory. Unlike `waiting`, this searches for each."""
    return [item for item in waiting(workspace) if not is_in_memory(workspace, item)]


def offer(workspace: Workspace, items: Iterable[Item]) -> list[Item]:
    """Adds the items that memory does not hold to the inbox, and returns those that are new there."""
    return add_to_inbox(workspace, [item for item in items if not is_in_memory(workspace, item)])


def add_to_inbox(workspace: Workspace, items: list[Item]) -> list[Item]:
    """Adds each item unless it is there already, or was rejected or purged. Returns those that it added."""
    from agent_mem.store.identity import current_identity
    from agent_mem.store.local.purge_digests import purged_text_finder

    user = current_identity(workspace.store).name
    items = [item._replace(author=item.author or user) for item in items]
    with changing_inbox(workspace.store) as inbox:
        purged_in = purged_text_finder(workspace.store)
        return [item for item in items if not purged_in(item.wording) and inbox.add(item)]


def drop_saved(workspace: Workspace, session: str) -> None:
    """Removes the items that have expired or been saved. All of memory is searched only for those of `session`."""
    items = Inbox(workspace.store).items
    left = [item for item in waiting(workspace, items) if item.session != session or not is_in_memory(workspace, item)]
    with changing_inbox(workspace.store) as inbox:
        inbox.remove([item for item in items if item not in left])


def is_in_memory(workspace: Workspace, item: Item) -> bool:
    from agent_mem.search.similar import candidates_for

    rows = candidates_for(sources_for(workspace, Scope(workspace.branch)), item.error or item.text)
    return _is_among(item, (row.entry for row in rows if not row.entry.has_expired(workspace.now)))


@lru_cache(maxsize=512)
def subject_of(text: str) -> set[str]:
    """Returns the stems that say what a text is about, without those that nearly any request or note has."""
    return terms_of(text) - _COMMON_TERMS


def _is_among(item: Item, entries: Iterable[Entry]) -> bool:
    return any(_is_version_of(item, entry) for entry in entries if entry.kind != "task")


def _is_version_of(item: Item, entry: Entry) -> bool:
    """Whether the entry says what the item says, judging by their words."""
    own, theirs = subject_of(item.error or item.text), subject_of(entry.wording)
    if not own or not theirs:
        return item.text == entry.text
    if item.since <= entry.updated <= item.created + _SAME_WORK:
        needed = max(min(2, len(own)), _SHARE_IN_SAME_WORK * min(len(own), len(theirs)))
        return len(subject_of(f"{item.error} {item.text}") & theirs) >= needed
    return len(own & theirs) >= _SHARE_OTHERWISE * len(own) and _agree(item, entry)


def _agree(item: Item, entry: Entry) -> bool:
    """Whether two texts with the same words say the same. "Use npm, not pnpm" has the words of its opposite."""
    from agent_mem.model.text.opposites import stance_of

    if item.source == FIX:
        return entry.kind in ("lesson", "mistake")
    ours, theirs = (not NEGATIONS.isdisjoint(words_of(text.replace("'", ""))) for text in (item.text, entry.wording))
    has_the_numbers = set(filter(is_number, terms_of(item.text))) <= terms_of(entry.wording)
    return ours == theirs and has_the_numbers and not stance_of(item.text).opposes(stance_of(entry.wording))
