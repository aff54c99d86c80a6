"""`restore`: bringing entries and files back from the archive."""

from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.rows import PROSE
from agent_mem.model.entry import Entry
from agent_mem.model.escapes import unquote
from agent_mem.model.ids import is_id
from agent_mem.model.locations import MAIN, is_deleted_branch, layer_folder, place_of, split_layer
from agent_mem.model.markdown.document import Document
from agent_mem.model.merge.markdown_merge import merge_layout
from agent_mem.ops.branches.manage import check_is_free
from agent_mem.workspace.lookup import find_row, id_prefix, names_a_path, placed_records, rows_with_prefix
from agent_mem.workspace.lost_entries import Vanished, vanished_entries
from agent_mem.workspace.needs import needs
from agent_mem.workspace.personal.holder import are_ids, by_store
from agent_mem.workspace.records import Record
from agent_mem.workspace.transaction import Change, changing
from agent_mem.workspace.workspace import Workspace


class Restored(NamedTuple):
    entries: list[Record]
    files: list[str]
    commit: str | None
    # Whether the entries had only been hidden from this user's agent.
    local: bool | None = None


@needs(without_project=are_ids)
def restore(workspace: Workspace, *targets: str, local: bool = False) -> Restored:
    """Brings back entries, files or branches that were archived, forgotten, superseded or deleted.

    Each target is an entry's id, a file or folder in the archive, the path that a file had before it was archived, or
    the name of a deleted branch. With `local`, it reverses `forget` with `local`.
    """
    if not targets:
        raise AmemError("Say what to restore.", "Usage: amem restore ID|PATH")
    if local:
        from agent_mem.ops.revise.hide import unhide

        return Restored(unhide(workspace, targets), [], None, True)
    for name in workspace.hidden_ids():
        if any(name.startswith(id_prefix(target)) for target in targets):
            workspace.warn(f"{name} is kept from your agent until `amem restore {name} --local`.")
    return by_store(workspace, targets, _restore)


def _restore(workspace: Workspace, targets: list[str]) -> Restored:
    files: list[str] = []
    with changing(workspace, "restore") as change:
        change.keeps_file_rules = False
        change.subject = f"restore: {', '.join(targets)[:200]}"
        for target in targets:
            if deleted := _deleted_branch_folder(workspace, target):
                files.append(_restore_branch(change, deleted))
            elif entry := _entry_on_deleted_branch(workspace, target):
                change.put(_revived(entry, workspace.now))
            elif names_a_path(workspace, target):
                files += _restore_path(change, workspace.store.checked(target))
            elif lost := _only_in_history(workspace, target):
                layer = lost.layer if workspace.branches.exists(lost.layer) else ""
                change.put(_revived(lost.entry, workspace.now), layer)
            elif (entry := find_row(workspace, target).entry).state != "live":
                change.put(_revived(entry, workspace.now))
    return Restored(placed_records(workspace, change.draft.placed), list(dict.fromkeys(files)), change.commit or None)


def _day_order(day: str) -> tuple[str, int, str]:
    """Returns a sort key for the archive's folders, so that `DATE` < `DATE-2` < `DATE-10`."""
    return day[:10], len(day), day


def _deleted_branch_folder(workspace: Workspace, target: str) -> str:
    """Returns the archive folder of the deleted branch that `target` names, or "" if it names none.

    `target` is that folder, the branch's name or its original folder. If several match, the newest wins.
    """
    deleted = {place_of(path).layer for path in workspace.store.scan("archive/")} - {MAIN}
    layers = sorted(deleted, key=lambda layer: _day_order(layer.split("/")[1].partition("-")[2]), reverse=True)
    path = target.removeprefix(".context/").rstrip("/")
    names = (path, path.removeprefix("branches/"))
    return next((layer for layer in layers if path == layer or unquote(layer.rpartition("/")[2]) in names), "")


def _restore_branch(change: Change, layer: str) -> str:
    """Moves a deleted branch's files out of the archive, and returns the branch's folder."""
    name = unquote(layer.rpartition("/")[2])
    check_is_free(change.workspace, name)
    for path in change.workspace.store.scan(layer + "/"):
        change.draft.write(layer_folder(name) + split_layer(path)[1], change.draft.read(path))
        change.draft.write(path, None)
    return layer_folder(name)


def _entry_on_deleted_branch(workspace: Workspace, given: str) -> Entry | None:
    """Returns the entry with this id prefix from a deleted branch, if the current branch has no match."""
    if not given.isalnum() or rows_with_prefix(workspace, given, workspace.branch):
        return None
    rows = [row for row in rows_with_prefix(workspace, given, None) if is_deleted_branch(row.layer)]
    return rows[0].entry if len({row.entry.id for row in rows}) == 1 and rows[0].entry.kind != PROSE else None


def _only_in_history(workspace: Workspace, given: str) -> Vanished | None:
    """Returns the entry with this id prefix if it is in no file, but can be recovered from the history."""
    if not is_id(given) or rows_with_prefix(workspace, given, None):
        return None
    return next((lost for lost in vanished_entries(workspace) if lost.entry.id.startswith(given)), None)


def _revived(entry: Entry, now: int) -> Entry:
    """Returns the entry in the live state."""
    cleared = {"superseded_by": "", "valid_until": 0} if entry.superseded else {}
    return entry.changed(now, archived=0, forgotten=0, superseded=0, **cleared)


def _restore_path(change: Change, path: str) -> list[str]:
    """Restores a file or folder, named by its archived or its original path. Returns the restored paths."""
    workspace = change.workspace
    archived = {file: place for file in workspace.store.scan() if (place := place_of(file)).state != "live"}
    if named := [file for file in archived if f"{file}/".startswith(f"{path}/")]:
        return [_restore_file(change, file, only_last_forgotten=False) for file in named]
    versions: dict[tuple[str, str], list[str]] = {}
    for file, place in sorted(archived.items(), key=lambda item: _day_order(item[1].day)):
        is_wanted = f"{place.home}/".startswith(f"{path}/") and place.state != "superseded"
        if is_wanted and place.layer in (MAIN, workspace.branch):
            versions.setdefault((place.layer, place.home), []).append(file)
    if not versions:
        raise AmemError(f"{path} was not found in the archive.", "`amem read archive` lists what is there.")
    restored = []
    for files in versions.values():
        # A file named by its original path gets back only what was removed last, not everything ever forgotten from it.
        forgotten = [file for file in files if archived[file].state == "forgotten"][-1:]
        is_gone = bool(forgotten) and not workspace.store.exists(archived[files[0]].home)
        compacted = [file for file in files if archived[file].state == "archived"]
        wanted = forgotten if is_gone else max(compacted, forgotten, key=lambda group: _last_archived_at(change, group))
        restored += [_restore_file(change, file, only_last_forgotten=wanted is forgotten) for file in wanted]
    return restored


def _last_archived_at(change: Change, paths: list[str]) -> tuple[str, int]:
    """Returns a sort key for when the last of these files was archived: the day, then the time.

    An empty list sorts first.
    """
    if not paths:
        return "", -1
    place = place_of(paths[-1])
    entries = Document(paths[-1], change.draft.text(paths[-1])).entries() if place.holds_entries else ()
    return place.day[:10], max((entry.forgotten or entry.archived for entry in entries), default=0)


def _restore_file(change: Change, path: str, *, only_last_forgotten: bool) -> str:
    """Moves an archived file's content back to its original path, and returns that path.

    With `only_last_forgotten`, only the entries that were forgotten most recently come back.
    """
    workspace, draft, place = change.workspace, change.draft, place_of(path)
    home = layer_folder(place.layer) + place.home
    if not place.holds_entries:
        if draft.exists(home) and draft.read(home) != draft.read(path):
            raise AmemError(f"Cannot restore {path}: {home} already exists.", f"Run `amem forget {home}` first.")
        draft.write(home, draft.read(path))
        draft.write(path, None)
        return home
    text = draft.text(path)
    entries = list(Document(path, text).entries())
    last = max((entry.forgotten for entry in entries), default=0)
    staying = [entry for entry in entries if only_last_forgotten and entry.forgotten != last]
    # Restoring main's entries on a branch changes only that branch, so main's archived file stays.
    layer = workspace.branch if place.layer == MAIN else place.layer
    if layer == place.layer or not entries:
        draft.write(home, merge_layout(home, None, draft.text(home) if draft.exists(home) else None, text)[0])
        draft.write(path, None)
        for entry in staying:
            draft.remove(entry.id, [home])
            draft.document(path).put(entry)
    for entry in entries:
        if entry not in staying:
            current = entry if layer == place.layer else find_row(workspace, entry.id).entry
            change.put(_revived(current, workspace.now), layer)
    return home
