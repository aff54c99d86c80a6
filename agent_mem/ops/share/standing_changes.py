"""Lists what a pull changes in standing memory, and who made each change."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from agent_mem.model.encoding import lenient_text
from agent_mem.model.entry import Entry
from agent_mem.model.locations import HANDOFFS, MAIN, PURGED, is_deleted_branch, layer_folder, split_layer
from agent_mem.model.markdown.draft import Draft, Files
from agent_mem.model.merge.entry_diff import Version, compare, differing_lines
from agent_mem.model.secrets.redaction import masked
from agent_mem.model.settings import REVIEW_SETTING
from agent_mem.model.standing import is_pinned, is_standing, substance
from agent_mem.store.history.authors import Target, last_authors
from agent_mem.store.history.repository import History
from agent_mem.store.local.sharing_state import save_sharing_state, sharing_state
from agent_mem.workspace.review.change_text import Described, entry_change, file_change
from agent_mem.workspace.workspace import Workspace

_WITHHELD = "(the earlier text is not shown, because a purge came with this change)"


class _Found(NamedTuple):
    change: Described
    # Where the history says who made the change.
    target: Target
    # Whether the entry is new and was never edited, so that its own author made the change.
    is_as_saved: bool = False


def standing_changes(draft: Draft, history: History, tip: str, our_commits: Container[str] = ()) -> list[Described]:
    """Describes the changes that merging the commit `tip` made in the draft: pinned files first, and then entries."""
    files = {path: data for path, data in draft.changes().items() if not is_deleted_branch(split_layer(path)[0])}
    # Printing what a purge removed would put the secret in a terminal or an agent's transcript.
    hides_old_text = PURGED in files
    found = [*_file_changes(draft, files, hides_old_text), *_entry_changes(draft, files, hides_old_text)]
    authors = last_authors(history, tip, [item.target for item in found if not item.is_as_saved], our_commits)
    return [
        change._replace(author=masked(authors.get(target) or change.author or "") or None)
        for change, target, _ in found
    ]


def _file_changes(draft: Draft, files: Files, hides_old_text: bool) -> Iterator[_Found]:
    for path in sorted(files):
        _, inner = split_layer(path)
        if not is_pinned(inner):
            continue
        old, new = draft.original(path), files[path]
        if inner != path:
            # A branch without its own copy uses main's.
            old, new = old or draft.original(inner), new or draft.read(inner)
        change = file_change(path, *(None if data is None else lenient_text(data) for data in (old, new)))
        added = [line for line in change.text.split("\n") if line.startswith("+")]
        if hides_old_text and change.text != "\n".join(added):
            change = change._replace(text="\n".join((f"- {_WITHHELD}", *added)))
        if change.text:
            yield _Found(change, (path, ""))


def _entry_changes(draft: Draft, files: Files, hides_old_text: bool) -> list[_Found]:
    """Returns the changes to standing entries, with the critical ones first."""
    parts = {path: differing_lines(draft.original(path), data) for path, data in files.items()}
    old, new = (Version({path: pair[side] for path, pair in parts.items()}) for side in (0, 1))
    old_on_main, new_on_main = _reader_of_main(draft.original), _reader_of_main(draft.read)
    critical: list[_Found] = []
    others: list[_Found] = []
    for layer, before, after in compare(old, new, {*_maybe_standing(old), *_maybe_standing(new)}):
        entry = after or before
        assert entry
        if layer != MAIN:
            before, after = before or old_on_main(entry), after or new_on_main(entry)
        versions = [version for version in (before, after) if version]
        if all(is_pinned(version.home) for version in versions):
            continue
        if substance(before) == substance(after) or not any(map(is_standing, versions)):
            continue
        change = entry_change(before, after)
        if hides_old_text and change.change != "added":
            change = _without_old_text(change, after)
        if layer != MAIN:
            change = change._replace(details=[*change.details, f"on branch {masked(layer)}"])
        if not before:
            change = change._replace(author=entry.author)
        is_as_saved = not (before or entry.stamps or entry.notes) and bool(entry.author)
        group = critical if entry.importance == "critical" else others
        # A purged entry is in no commit, so the list of purges shows who removed it.
        target = (PURGED, "") if hides_old_text and not after else (layer_folder(layer) + entry.home, entry.id)
        group.append(_Found(change, target, is_as_saved))
    return [*critical, *others]


def _maybe_standing(version: Version) -> Iterator[str]:
    """Yields the ids of the standing entries and of a few others, without parsing any."""
    sign = re.compile(r"importance:(?i:critical|high)|preference")
    for document in version.documents.values():
        is_unclear = document.place.layer != MAIN or document.place.home == HANDOFFS
        yield from (block.id for block in document.blocks if block.id and (is_unclear or sign.search(block.raw)))


def _reader_of_main(read: Callable[[str], bytes | None]) -> Callable[[Entry], Entry | None]:
    """Returns a function that finds main's version of a branch's entry. Each file is parsed at most once."""
    version_of = cache(lambda home: Version({home: read(home)}))
    return lambda entry: version_of(entry.home).entry((MAIN, entry.id))


def _without_old_text(change: Described, after: Entry | None) -> Described:
    # A detail can quote an earlier note or tag, so only the name of its field is kept.
    details = [detail if detail.startswith("importance") else detail.partition(":")[0] for detail in change.details]
    text = masked(after.wording) if after else _WITHHELD
    return change._replace(text=text, details=details, before=change.before and _WITHHELD)


def should_suggest_review(workspace: Workspace, standing: Sequence[Described], *, is_final: bool) -> bool:
    """Whether to tell the user about `share.review`. With `is_final`, this clone is not told again."""
    store = workspace.store
    if store.is_personal or not standing:
        return False
    if workspace.config.text(REVIEW_SETTING) != "off" or sharing_state(store).review_suggested:
        return False
    if is_final:
        with workspace.locked():
            save_sharing_state(store, sharing_state(store)._replace(review_suggested=True))
    return True
