"""`forget`: moving entries and files to the archive, from which `restore` can bring them back."""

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
from agent_mem.workspace.needs import needs
from agent_mem.workspace.personal.holder import are_ids, by_store
from agent_mem.workspace.records import Record
from agent_mem.workspace.review.switch import refuse_if_held
from agent_mem.workspace.transaction import Change, changing
from agent_mem.workspace.validation import Tags, check_file_rules, listed
from agent_mem.workspace.workspace import Workspace


class Forgotten(NamedTuple):
    entries: list[Record]
    # This maps each file's original path to its path in the archive.
    files: dict[str, str]
    # Whether the entries were only listed, because `yes` was not given.
    needs_yes: bool
    commit: str | None
    # Whether the entries were only hidden from this user's agent.
    local: bool | None = None


@needs(without_project=are_ids)
def forget(
    workspace: Workspace,
    *targets: str,
    tags: Tags = (),
    topic: str | None = None,
    yes: bool = False,
    local: bool = False,
) -> Forgotten:
    """Moves entries or files to the archive and out of search results. `restore` brings them back.

    Each target is an entry's id, or the path of a file or folder. Instead of targets, `tags` or `topic` selects every
    entry that has them. Such a selection is only listed unless `yes` is true. To erase something permanently, use
    `purge`. With `local`, the entries are only kept from your own agent, and nothing changes for the team.
    """
    tags = [tag.lstrip("#") for tag in listed(tags)]
    topic = topic_key(topic or "")
    if bool(targets) == bool(tags or topic):
        raise AmemError("Say what to forget.", "Usage: amem forget ID|PATH, or --tag TAG, or --topic TOPIC")
    scope = Scope(workspace.branch, tags=tags, topic=topic)
    if not targets and not yes:
        listing = records(workspace, select(workspace.index, scope))
        return Forgotten(listing, {}, bool(listing), None, local or None)
    if local:
        from agent_mem.ops.revise.hide import hide

        rows = [] if targets else select(workspace.index, scope)
        return Forgotten(hide(workspace, targets, rows), {}, False, None, True)
    return by_store(workspace, targets, lambda holder, own: _forget(holder, own, scope))


def _forget(workspace: Workspace, targets: list[str], scope: Scope) -> Forgotten:
    files: dict[str, str] = {}
    with changing(workspace, "forget") as change:
        rows = [] if targets else select(workspace.index, scope)
        for target in targets:
            if names_a_path(workspace, target):
                files |= _forget_path(change, target)
            else:
                rows.append(find_row(workspace, target))
        for entry in (row.entry for row in rows if not row.entry.forgotten):
            change.put(entry.changed(workspace.now, forgotten=workspace.now))
        # An agent must not remove for the whole team what its user has not seen yet.
        refuse_if_held(workspace, [entry_id for _, entry_id in change.draft.placed], rejected_too=False)
        # An archived copy keeps the file's front matter, but its rules apply only to live files.
        change.keeps_file_rules = False
        for path, data in change.draft.changes().items():
            if place_of(path).state == "live":
                check_file_rules(path, change.draft.original(path), data)
        named = list(files) or [row.entry.id for row in rows]
        change.subject = f"forget: removed {', '.join(named) if len(named) < 5 else f'{len(named)} items'}"
    return Forgotten(placed_records(workspace, change.draft.placed), files, False, change.commit or None)


def _forget_path(change: Change, given: str) -> dict[str, str]:
    """Forgets a file or folder, and returns the archive path of each file that moved, by its original path."""
    workspace = change.workspace
    store = workspace.store
    path = store.checked(given)
    if path.lower().partition("/")[0] == "system":
        raise AmemError(f"Cannot forget pinned {path}.", f"Run `amem unpin {path}` first.")
    if path.lower() in (CONFIG, PURGED):
        raise AmemError(f"Cannot forget config: the store needs {path}.", "`amem config set` changes a setting.")
    if path.startswith("branches") and os.path.isdir(store.absolute(path)):
        raise AmemError(f"Cannot forget the folder {path}.", "`amem branch --delete NAME` archives a branch.")
    main_files = _files_at(workspace, path)
    branch_files = _files_at(workspace, on_branch(workspace, path + "/").rstrip("/"))
    if not main_files and not branch_files:
        raise file_not_found(workspace, path)
    archived = {file: _archive_file(change, file) for file in branch_files if place_of(file).state != "forgotten"}
    for file in (file for file in main_files if file not in branch_files):
        # Main keeps its file until the merge. The branch only marks each of the file's entries as forgotten.
        for row in live_rows_inherited_from(workspace.index, workspace.branch, file):
            change.put(row.entry.changed(workspace.now, forgotten=workspace.now))
        if _has_prose(change.draft, file):
            workspace.warn(f"The prose of {file} is main's, and stays. `--branch main` forgets it.")
    return archived


def _files_at(workspace: Workspace, path: str) -> list[str]:
    return [path] if workspace.store.exists(path) else list(workspace.store.scan(path + "/"))


def _has_prose(draft: Draft, path: str) -> bool:
    """Whether the file exists and has content other than entries and its header."""
    if not draft.exists(path) or not place_of(path).holds_entries:
        return draft.exists(path)
    return bool(Document(path, draft.text(path)).statements())


def _archive_file(change: Change, path: str) -> str:
    """Moves a file to the archive, marks its entries as forgotten, and returns its new path."""
    draft, now, place = change.draft, change.workspace.now, place_of(path)
    # A second version forgotten on the same day gets its own folder, so that each can be restored intact.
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
