"""Changing several files atomically. Once the plan is on disk, the next command finishes it after a crash."""

import os
import shutil
import zlib
from collections.abc import Sequence
from contextlib import suppress

from agent_mem.model import limits
from agent_mem.model.markdown.draft import Files
from agent_mem.store import disk
from agent_mem.store.history.commit import commit_with_repair
from agent_mem.store.identity import Identity
from agent_mem.store.local_files import JOURNAL, PLAN
from agent_mem.store.store import Store

_KEPT_FOLDERS = ("", "memory", "system", "reflections", "archive", "branches")


def check_files(store: Store, files: Files) -> None:
    """Raises now for anything that would otherwise stop the plan half way."""
    for path, data in files.items():
        store.checked(path)
        if data is not None:
            limits.check_size(f".context/{store.writable(path)}", len(data), limits.FILE_BYTES)
        target = store.absolute(path)
        folder = next(filter(os.path.isdir, (target.rsplit(os.sep, up)[0] for up in range(1, 64))))
        for place in (folder, target):
            if os.path.exists(place) and not os.access(place, os.W_OK):
                raise PermissionError(13, "Read-only", place)


def apply(store: Store, files: Files, message: str, author: Identity, parents: Sequence[str] = ()) -> str:
    """Writes `files`, and commits unless `message` is empty. Returns the commit. The caller holds the lock."""
    check_files(store, files)
    folder = store.local(JOURNAL)
    shutil.rmtree(folder, ignore_errors=True)
    os.mkdir(folder)
    steps = []
    try:
        for number, (path, data) in enumerate(files.items()):
            steps.append([path, data is not None, _checksum(store, path)])
            if data is not None:
                disk.write_new(os.path.join(folder, str(number)), data)
        plan = {"steps": steps, "message": message, "author": author, "parents": parents}
        store.save_sealed(PLAN, plan)
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    disk.sync_folder(folder)
    return finish(store)


def finish(store: Store) -> str:
    """Carries out the saved plan. Each step is safe to repeat."""
    folder = store.local(JOURNAL)
    plan = store.load_sealed(PLAN)
    if not plan and store.load_local(PLAN):
        store.notices.append("Ignored .context/.local/journal, a change that was not begun in this copy of the store.")
    touched = set()
    for number, (path, is_kept, checksum) in enumerate(plan.get("steps", ())):
        staged, target = os.path.join(folder, str(number)), store.absolute(store.checked(path))
        if is_kept and not os.path.exists(staged):
            continue
        if _checksum(store, path) not in (checksum, ""):
            # The file was edited by hand since the plan was made, so it is kept under another name. Readers join the
            # entries of both files.
            stem, suffix = os.path.splitext(target)
            os.replace(target, f"{stem}.edited-{disk.now()}{suffix}")
        if is_kept:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            disk.keep_permissions(target, staged)
            os.replace(staged, target)
        else:
            _remove(store, path)
        touched.add(os.path.dirname(target))
    for parent in filter(os.path.isdir, touched):
        disk.sync_folder(parent)
    try:
        message = plan.get("message")
        commit = commit_with_repair(store, message, Identity(*plan["author"]), plan["parents"]) if message else ""
    except Exception as error:
        # After Ctrl-C or a full disk the plan stays, so that the change is not taken for a hand edit. Any other
        # failure may last, and must not stop every writer: the files are then pending, like any others.
        if getattr(error, "errno", None) not in disk.NO_ROOM:
            shutil.rmtree(folder)
        raise
    shutil.rmtree(folder) if os.path.isdir(folder) else os.remove(folder)
    return commit


def _checksum(store: Store, path: str) -> str:
    return str(zlib.crc32(store.read(path) or b"")) if store.exists(path) else ""


def _remove(store: Store, path: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(store.absolute(path))
    with suppress(OSError):
        while (path := path.rpartition("/")[0]) not in _KEPT_FOLDERS:
            os.rmdir(store.absolute(path))
