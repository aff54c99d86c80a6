"""Repairs a damaged history. No memory file is changed, and a backup of the damaged history is kept in `.local/`."""

import os
import shutil
import time
from contextlib import closing, suppress

from dulwich.index import commit_tree
from dulwich.object_format import DEFAULT_OBJECT_FORMAT
from dulwich.objects import Blob, Commit, ShaFile
from dulwich.pack import Pack, PackData

from agent_mem.errors import DamagedHistoryError
from agent_mem.model.paths import is_store_path
from agent_mem.store import disk
from agent_mem.store.checkout import head_ref, object_name
from agent_mem.store.git_dirs import git_dir
from agent_mem.store.history.damage import REQUIRED_FOLDERS, ObjectReader, find_damage, last_known_commit, read_refs
from agent_mem.store.history.escapes import find_escapes
from agent_mem.store.history.head_cache import Committed, blob_id, save_head
from agent_mem.store.history.objects import FILE_MODE, object_id, retry_on_stale_lock
from agent_mem.store.history.packing import repack
from agent_mem.store.history.repository import History
from agent_mem.store.history.unfinished import conclude, unfinished
from agent_mem.store.local.sharing_state import save_sharing_state, sharing_state
from agent_mem.store.local_files import HEAD
from agent_mem.store.store import Store

_RESTART_MESSAGE = b"repair: started again from the files\n\nAmem-Operation: checkpoint\nAmem-Branch: main\n"


def repair_history(store: Store) -> bool:
    """Repairs the history, and returns whether it was damaged. The caller holds the lock."""
    if not (damage := find_damage(store)):
        return False
    folder, backup = git_dir(store), store.local(f"damaged-history-{disk.now()}")
    shutil.copytree(folder, backup, symlinks=True, dirs_exist_ok=True)
    if escapes := find_escapes(folder):
        for path in escapes:
            os.remove(os.path.join(folder, path))
        store.notices.append(
            "Ignored and removed links and settings that led out of the store's history. "
            f"The history as it was is .context/.local/{os.path.basename(backup)}."
        )
        if not (damage := find_damage(store)):
            return True
    for name in (*REQUIRED_FOLDERS, "objects/pack", "objects/info"):
        os.makedirs(os.path.join(folder, name), exist_ok=True)
    refs = read_refs(folder)
    branch = _branch_of_head(folder, refs)
    _remove_corrupt(
        folder, backup, [path for path in damage.files if path not in (*REQUIRED_FOLDERS, *refs, "packed-refs")]
    )
    with closing(ObjectReader(folder)) as objects:
        _restore_from_files(store, objects, damage.lost)
        known = last_known_commit(store)
        tip = next((name for name in (refs.get(branch, ""), known) if isinstance(objects.read(name), Commit)), "")
        broken = objects.broken(*filter(None, (tip, *refs.values())))
        intact = {ref: name for ref, name in refs.items() if name and name not in broken}
        if is_restart := not tip or tip in broken:
            tip = _restart(store, objects, tip, broken)
    _write_refs(folder, branch, refs, intact | {branch: tip})
    with History(store) as history:
        if is_restart or "index" in damage.files:
            history.move_head(tip, history.files(tip))
        if is_restart or broken:
            _drop_broken_commits(history)
        save_head(store, history.describe_head())
    if is_restart:
        save_sharing_state(store, sharing_state(store)._replace(cloned_at=tip))
    outcome = "It goes on from the files, so `log` and `undo` reach less far back" if is_restart else "It is repaired"
    notice = f"The store's history was damaged ({damage}). {outcome}. No memory file was changed."
    if "config" in damage.files:
        notice += " Name the remote again with `amem pull --remote URL` or `amem pull --origin`."
    store.notices.append(f"{notice} The damaged copy is .context/.local/{os.path.basename(backup)}.")
    return True


def _branch_of_head(folder: str, refs: dict[str, str]) -> str:
    """Returns the branch that HEAD is on, or "HEAD" if it is detached. If HEAD is corrupt, this is a guess."""
    if "HEAD" not in refs:
        return head_ref(folder)
    if refs["HEAD"]:
        return "HEAD"
    branches = [ref for ref in refs if ref.startswith("refs/heads/")]
    return branches[0] if len(branches) == 1 else "refs/heads/main"


def _remove_corrupt(folder: str, backup: str, corrupt: list[str]) -> None:
    """Removes the corrupt files. The readable objects of a corrupt pack are restored from the backup as loose ones."""
    packs = {os.path.splitext(path)[0] for path in corrupt if path.startswith("objects/pack/")}
    for path in corrupt:
        if not path.startswith("objects/pack/"):
            disk.remove(os.path.join(folder, path))
    for stem in packs:
        for suffix in (".idx", ".rev", ".bitmap", ".pack"):
            disk.remove(os.path.join(folder, stem + suffix))
        disk.remove(os.path.join(folder, "objects", "pack", "multi-pack-index"))
        with closing(ObjectReader(folder)) as objects:
            for item in _readable_objects(os.path.join(backup, stem), has_index=f"{stem}.idx" not in corrupt):
                _add(objects, item)


def _readable_objects(stem: str, *, has_index: bool) -> list[ShaFile]:
    """Returns the objects of a pack that can still be read, rebuilding its index first if necessary."""
    found = []
    # Corrupt bytes can make dulwich raise nearly anything.
    with suppress(Exception):
        if not has_index:
            disk.remove(stem + ".idx")
            with closing(PackData(stem + ".pack", object_format=DEFAULT_OBJECT_FORMAT)) as data:
                retry_on_stale_lock(lambda: data.create_index(stem + ".idx"))
        with closing(Pack(stem, object_format=DEFAULT_OBJECT_FORMAT)) as pack:
            for name in pack.index:
                with suppress(Exception):
                    if (item := ShaFile.from_raw_string(*pack.get_raw(name))).id == name:
                        found.append(item)
    return found


def _last_known_files(store: Store) -> dict[str, Committed]:
    """Returns the files of the newest commit according to the cache, or nothing if the cache is invalid."""
    with suppress(TypeError, AttributeError):
        files = {path: Committed(*file) for path, file in store.load_local(HEAD).get("files", {}).items()}
        # The cache is used even if it was copied from elsewhere, since it may be the only record of the commit.
        if all(is_store_path(path) and object_name(file.blob) and file.size >= 0 for path, file in files.items()):
            return files
    return {}


def _restore_from_files(store: Store, objects: ObjectReader, lost: set[str]) -> None:
    """Recreates the newest commit's trees, and each blob that is still a file's content or a prefix of it."""
    known = _last_known_files(store)
    if known:
        _add_tree(objects, {path: file.blob for path, file in known.items()})
    for path in store.scan():
        data = disk.read_bytes(store.absolute(path)) or b""
        if blob_id(data) in lost:
            _add(objects, Blob.from_string(data))
        if path in known and blob_id(start := data[: known[path].size]) == known[path].blob:
            _add(objects, Blob.from_string(start))


def _restart(store: Store, objects: ObjectReader, tip: str, broken: set[str]) -> str:
    """Creates a commit on top of the newest intact one, and returns its id.

    Where possible it has the files as they were last committed, so that later edits by hand are still detected.
    Otherwise it has the files as they are now.
    """
    known = _last_known_files(store) if tip in ("", last_known_commit(store)) else {}
    blobs = {path: file.blob for path, file in known.items() if objects.read(file.blob) is not None}
    for path in store.scan():
        if path not in blobs and (path in known or not known):
            blobs[path] = _add(objects, Blob.from_string(disk.read_bytes(store.absolute(path)) or b""))
    while tip in broken:
        parents = (objects.links(tip) or [])[1:]
        tip = parents[0] if parents else ""
    commit = Commit()
    commit.tree, commit.parents = object_id(_add_tree(objects, blobs)), [object_id(tip)] if tip else []
    commit.author = commit.committer = b"amem <amem@localhost>"
    commit.author_time = commit.commit_time = int(time.time())
    commit.author_timezone = commit.commit_timezone = 0
    commit.message = _RESTART_MESSAGE
    return _add(objects, commit)


def _write_refs(folder: str, branch: str, old: dict[str, str], new: dict[str, str]) -> None:
    """Writes each new ref as a loose file, HEAD last, and then removes all other refs."""
    texts = {"HEAD": f"ref: {branch}"} | new
    for ref in sorted(texts, key=lambda ref: ref == "HEAD"):
        disk.replace_file(os.path.join(folder, ref), f"{texts[ref]}\n".encode())
    for path in ("packed-refs", *(old.keys() - texts.keys())):
        disk.remove(os.path.join(folder, path))


def _drop_broken_commits(history: History) -> None:
    """Deletes unreachable objects, because other code assumes that any commit which is present is complete."""
    disk.remove_folder(os.path.join(history.folder, "logs"), ignore_errors=True)
    repack(history, drop_unreachable=True)
    if state := unfinished(history.store):
        with suppress(DamagedHistoryError):
            history.ancestry(state.tip)
            return
        conclude(history, state)


def _add(objects: ObjectReader, item: ShaFile) -> str:
    retry_on_stale_lock(lambda: objects.store.add_object(item))
    return item.id.decode()


def _add_tree(objects: ObjectReader, blobs: dict[str, str]) -> str:
    items = [(disk.os_bytes(path), object_id(blob), FILE_MODE) for path, blob in blobs.items()]
    trees: list[bytes] = []
    retry_on_stale_lock(lambda: trees.append(commit_tree(objects.store, items)))
    return trees[0].decode()
