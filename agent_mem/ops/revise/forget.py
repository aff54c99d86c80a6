"""`forget`: moving entries and files to the archive, from where `restore` brings them back."""

import os
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.lookups import live_rows_inherited_from
from agent_mem.index.scope import Scope, select
from agent_mem.model.locations import CONFIG, PURGED, archive_days, archive_path, layer_folder, place_of
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.draft import Draft
from agent_mem.model.text.topics import topic_key
from agent_mem.ops.save.files import file_not_found, on_branch
from agent_mem.workspace.lookup import find_row, names_a_path, placed_records, records
from agent_mem.workspace.records import Record
from agent_mem.workspace.transaction import Change, changing
from agent_mem.workspace.validation import Tags, check_file_rules, listed
from agent_mem.workspace.workspace import Workspace


class Forgotten(NamedTuple):
    entries: list[Record]
    # The archived copy of each file, by the path that it had.
    files: dict[str, str]
    # True when nothing was done, since `yes` is missing.
    needs_yes: bool
    commit: str | None


def forget(
    workspace: Workspace, *targets: str, tags: Tags = (), topic: str | None = None, yes: bool = False
) -> Forgotten:
    """Archive entries by id, files by path or, with `yes`, all entries that have some tags or a topic."""
    tags = [tag.lstrip("#") for tag in listed(tags)]
    topic = topic_key(topic or "")
    if bool(targets) == bool(tags or topic):
        raise AmemError("Say what to forget.", "Usage: amem forget ID|PATH, or --tag TAG, or --topic TOPIC")
    chosen = Scope(workspace.branch, tags=tags, topic=topic)
    if not targets and not yes:
        listing = records(workspace, select(workspace.index, chosen))
        return Forgotten(listing, {}, bool(listing), None)
    files: dict[str, str] = {}
    with changing(workspace, "forget") as change:
        rows = [] if targets else select(workspace.index, chosen)
        for target in targets:
            if names_a_path(workspace, target):
                files |= _forget_path(change, target)
            else:
                rows.append(find_row(workspace, target))
        for entry in (row.entry for row in rows if not row.entry.forgotten):
            change.put(entry.changed(workspace.now, forgotten=workspace.now))
        # A file's archived copy has its front matter, but is not bound by it.
        change.keeps_file_rules = False
        for path, data in change.draft.changes().items():
            if place_of(path).state == "live":
                check_file_rules(path, change.draft.original(path), data)
        named = list(files) or [row.entry.id for row in rows]
        change.subject = f"forget: removed {', '.join(named) if len(named) < 5 else f'{len(named)} items'}"
    return Forgotten(placed_records(workspace, change.draft.placed), files, False, change.commit or None)


def _forget_path(change: Change, given: str) -> dict[str, str]:
    workspace = change.workspace
    store = workspace.store
    path = store.checked(given)
    if path.lower().partition("/")[0] == "system":
        raise AmemError(f"Cannot forget pinned {path}.", f"Run `amem unpin {path}` first.")
    if path.lower() in (CONFIG, PURGED):
        raise AmemError(f"Cannot forget config: the store needs {path}.", "`amem config set` changes a setting.")
    if path.startswith("branches") and os.path.isdir(store.absolute(path)):
        raise AmemError(f"Cannot forget the folder {path}.", "`amem branch --delete NAME` archives a branch.")
    shared, own = _files_at(workspace, path), _files_at(workspace, on_branch(workspace, path + "/").rstrip("/"))
    if not shared and not own:
        raise file_not_found(workspace, path)
    archived = {file: _archive_file(change, file) for file in own if place_of(file).state != "forgotten"}
    for file in (file for file in shared if file not in own):
        # Main keeps its file until the merge: the branch only holds a tombstone for each entry.
        for row in live_rows_inherited_from(workspace.index, workspace.branch, file):
            change.put(row.entry.changed(workspace.now, forgotten=workspace.now))
        if _has_prose(change.draft, file):
            workspace.warn(f"The prose of {file} is main's, and stays. `--branch main` forgets it.")
    return archived


def _files_at(workspace: Workspace, path: str) -> list[str]:
    return [path] if workspace.store.exists(path) else list(workspace.store.scan(path + "/"))


def _has_prose(draft: Draft, path: str) -> bool:
    if not draft.exists(path) or not place_of(path).holds_entries:
        return draft.exists(path)
    return bool(Document(path, draft.text(path)).statements())


def _archive_file(change: Change, path: str) -> str:
    draft, now, place = change.draft, change.workspace.now, place_of(path)
    # A second version on one day gets a folder of its own, so that each can come back as it was.
    targets = (layer_folder(place.layer) + archive_path(place.home, "forgotten", day) for day in archive_days(now))
    target = next(target for target in targets if not _has_prose(draft, target))
    if not place.holds_entries:
        draft.write(target, draft.read(path))
    else:
        earlier = list(Document(target, draft.text(target)).entries())
        text = draft.text(path)
        draft.write(target, text)
        for entry in Document(path, text).entries():
            draft.document(target).put(entry.changed(now, forgotten=entry.forgotten or now))
            draft.placed[place.layer, entry.id] = target
        for entry in earlier:
            draft.document(target).put(entry)
    draft.write(path, None)
    return target
