"""Finds who last changed an entry or a file."""

import heapq
from collections import Counter
from collections.abc import Collection, Container, Iterator

from agent_mem.model.locations import place_of
from agent_mem.model.merge.entry_diff import Version, compare, differing_lines
from agent_mem.model.paths import STORE_FOLDER
from agent_mem.model.standing import substance
from agent_mem.store.history.repository import History, Revision

# A path, and the id of an entry in that file. The id is empty to mean the file itself.
Target = tuple[str, str]
_Blobs = dict[str, tuple[str | None, str | None]]

_MAX_COMMITS = 1000
# The search also ends once it has compared this many bytes, since each commit has a whole copy of a large file.
_MAX_BYTES = 200 * 2**20


def last_author(history: History, tip: str, path: str, entry_id: str = "", fields: Collection[str] = ()) -> str:
    """Returns the author of the newest commit up to `tip` that changed the entry, or the file if there is no id.

    Merge commits do not count, and neither does a change to an entry that no reader would notice. `path` may be the
    entry's home or its place in the archive. With `fields`, only a change to one of those counts. The result is empty
    if no recent commit changed it.
    """
    return last_authors(history, tip, [(path, entry_id)], fields=fields).get((path, entry_id), "")


def last_authors(
    history: History, tip: str, targets: Collection[Target], known: Container[str] = (), fields: Collection[str] = ()
) -> dict[Target, str]:
    """Does what `last_author` does for many targets in one walk, which stops at the commits in `known`."""
    authors: dict[Target, str] = {}
    wanted, bytes_read = set(targets), 0
    for revision in _newest_first(history, tip, known) if wanted else ():
        if len(revision.parents) > 1 or (fields and "merged" in revision.trailers):
            continue
        # The npm tool pushed the whole project, with the store inside it.
        blobs = {path.removeprefix(f"{STORE_FOLDER}/"): pair for path, pair in history.changes(revision).items()}
        entries, size = _changed_entries(history, blobs, wanted, fields)
        found = entries | {(path, entry_id) for path, entry_id in wanted if not entry_id and path in blobs}
        authors |= dict.fromkeys(found, revision.author)
        wanted -= found
        bytes_read += size
        if not wanted or bytes_read > _MAX_BYTES:
            break
    return authors


def _changed_entries(
    history: History, blobs: _Blobs, wanted: set[Target], fields: Collection[str]
) -> tuple[set[Target], int]:
    """Returns the wanted entries that a commit changed, and the number of bytes that were read to find them."""
    places = {path: place_of(path) for path in blobs if place_of(path).holds_entries}
    homes = {(place.layer, place.home) for place in places.values()}
    candidates = {
        (place.layer, entry_id): (path, entry_id)
        for path, entry_id in wanted
        if entry_id and ((place := place_of(path)).layer, place.home) in homes
    }
    if not candidates:
        return set(), 0
    # Every changed file is compared, so that an entry that only moved does not look new.
    contents = {path: [history.blob(blob) for blob in blobs[path]] for path in places}
    parts = {path: differing_lines(*pair) for path, pair in contents.items()}
    old, new = (Version({path: pair[side] for path, pair in parts.items()}) for side in (0, 1))
    changed = {
        (layer, entry.id)
        for layer, before, after in compare(old, new, {entry_id for _, entry_id in candidates})
        if (entry := after or before) and (not before or _differs(substance(before), substance(after), fields))
    }
    size = sum(len(data or b"") for pair in contents.values() for data in pair)
    return {target for key, target in candidates.items() if key in changed}, size


def _differs(before: dict[str, object], after: dict[str, object], fields: Collection[str]) -> bool:
    return any(before.get(name) != after.get(name) for name in fields or before | after)


def _newest_first(history: History, tip: str, known: Container[str]) -> Iterator[Revision]:
    """Yields the recent commits up to `tip` by time, but each after its children, whatever the clocks say."""
    recent = _recent(history, tip, known)
    children = Counter(parent for revision in recent.values() for parent in revision.parents)
    ready = [(0, tip)] if recent else []
    while ready:
        revision = recent[heapq.heappop(ready)[1]]
        yield revision
        for parent in revision.parents:
            children[parent] -= 1
            if parent in recent and not children[parent]:
                # A teammate's first commit comes last, since its templates give way to what others wrote before it.
                heapq.heappush(ready, (-recent[parent].time if recent[parent].parents else 0, parent))


def _recent(history: History, tip: str, known: Container[str]) -> dict[str, Revision]:
    found: dict[str, Revision] = {}
    queue = [(0, tip)] if tip else []
    while queue and len(found) < _MAX_COMMITS:
        _, name = heapq.heappop(queue)
        if name not in found and name not in known:
            found[name] = revision = history.revision(name)
            for parent in revision.parents:
                heapq.heappush(queue, (-revision.time, parent))
    return found
