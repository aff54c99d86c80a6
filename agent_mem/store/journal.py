"""Changing several files atomically. Once the plan is on disk, the next command finishes it after a crash."""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.markdown.draft import Files
from agent_mem.store import disk
from agent_mem.store.history.commit import commit_with_repair
from agent_mem.store.identity import Identity
from agent_mem.store.local_files import JOURNAL, PLAN
from agent_mem.store.store import Store

_KEPT_FOLDERS = ("", "memory", "system", "reflections", "archive", "branches")


class PartlyChangedError(AmemError):
    """A change failed after some or all of its files were written."""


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
    """Writes `files`, and commits unless `message` is empty. Returns the commit. The caller holds the lock.

    If a file cannot be replaced, the others are put back before the OSError is raised. Only a full disk leaves the
    plan for the next command. A change that stays in part raises `PartlyChangedError`.
    """
    check_files(store, files)
    folder = store.local(JOURNAL)
    disk.remove_folder(folder, ignore_errors=True)
    os.makedirs(folder, exist_ok=True)
    steps = []
    try:
        for number, (path, data) in enumerate(files.items()):
            steps.append([path, data is not None, _checksum(store.read(path))])
            if data is not None:
                disk.write_new(_staged(store, number), data)
        plan = {"steps": steps, "message": message, "author": author, "parents": parents}
        store.save_sealed(PLAN, plan)
    except OSError:
        disk.remove_folder(folder, ignore_errors=True)
        raise
    disk.sync_folder(folder)
    replaced: Files = {}
    try:
        _move_files(store, plan, replaced)
    except OSError as error:
        if error.errno not in disk.NO_ROOM:
            _roll_back(store, files, replaced, error)
        raise
    # The old files would add to the commit's peak of memory.
    replaced.clear()
    return _commit(store, plan)


def has_plan(store: Store) -> bool:
    return bool(store.load_sealed(PLAN))


def resume(store: Store) -> None:
    """Finishes the plan that a crash left. One that cannot be finished is dropped, or it would stop every writer."""
    plan = store.load_sealed(PLAN)
    if not plan and store.load_local(PLAN):
        store.notices.append("Ignored .context/.local/journal, a change that was not begun in this copy of the store.")
    try:
        _move_files(store, plan, {})
    except OSError as error:
        if error.errno in disk.NO_ROOM:
            raise
        _drop_plan(store)
        store.notices.append(
            f"A change that was cut short could not be finished ({_cause(error)}), so it may be made only in part. "
            "No entry is lost. Run that command again."
        )
        return
    try:
        _commit(store, plan)
    except PartlyChangedError as error:
        store.notices.append(f"A change that was cut short is now finished. {error}")


def _move_files(store: Store, plan: dict[str, Any], replaced: Files) -> None:
    """Carries out the plan's steps, each of which is safe to repeat. `replaced` gets each file's old content."""
    touched = set()
    for number, (path, is_kept, checksum) in enumerate(plan.get("steps", ())):
        staged, target = _staged(store, number), store.absolute(store.checked(path))
        if is_kept and not os.path.exists(staged):
            continue
        old = store.read(path)
        if _checksum(old) not in (checksum, ""):
            # The file was edited by hand since the plan was made, so it is kept under another name. Readers join the
            # entries of both files.
            stem, suffix = os.path.splitext(target)
            disk.move(target, f"{stem}.edited-{disk.now()}{suffix}")
        if is_kept:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            disk.keep_permissions(target, staged)
            disk.move(staged, target)
        else:
            _remove(store, path)
        replaced[path] = old
        touched.add(os.path.dirname(target))
    for parent in filter(os.path.isdir, touched):
        disk.sync_folder(parent)


def _roll_back(store: Store, files: Files, replaced: Files, cause: OSError) -> None:
    """Puts back the files that were replaced, last first, and drops the plan."""
    numbers = {path: number for number, path in enumerate(files)}
    try:
        for path, old in reversed(replaced.items()):
            # The new content is staged again first, so that the plan can still be finished after a crash here.
            if (data := files[path]) is not None:
                disk.replace_file(_staged(store, numbers[path]), data)
            if old is None:
                _remove(store, path)
            else:
                disk.replace_file(store.absolute(path), old)
    except OSError as error:
        _drop_plan(store)
        raise PartlyChangedError(
            f"Only a part of the change was made ({_cause(cause)}), and it could not be taken back ({_cause(error)}).",
            "No entry is lost. Run the command again once those files can be written.",
        ) from error
    _drop_plan(store)


def _commit(store: Store, plan: dict[str, Any]) -> str:
    try:
        message = plan.get("message")
        commit = commit_with_repair(store, message, Identity(*plan["author"]), plan["parents"]) if message else ""
    except Exception as error:
        # After Ctrl-C or a full disk the plan stays, so that the change is not taken for a hand edit. Any other
        # failure may last, and must not stop every writer: the files are then pending, like any others.
        if getattr(error, "errno", None) in disk.NO_ROOM:
            raise
        _drop_plan(store)
        if isinstance(error, OSError):
            raise PartlyChangedError(
                f"The files were changed, but their commit failed ({_cause(error)}).",
                "The change is in force. Run `amem commit` once that file can be written.",
            ) from error
        raise
    _drop_plan(store)
    return commit


def _drop_plan(store: Store) -> None:
    folder = store.local(JOURNAL)
    if not os.path.isdir(folder):
        disk.discard(folder)
        return
    disk.remove_or_empty(store.local(PLAN))
    disk.remove_folder(folder, ignore_errors=True)


def _staged(store: Store, number: int) -> str:
    return os.path.join(store.local(JOURNAL), str(number))


def _cause(error: OSError) -> str:
    return f"{str(error.strerror).rstrip('.')}: {error.filename2 or error.filename}" if error.filename else str(error)


def _checksum(data: bytes | None) -> str:
    return "" if data is None else str(zlib.crc32(data))


def _remove(store: Store, path: str) -> None:
    disk.remove(store.absolute(path))
    with suppress(OSError):
        while (path := path.rpartition("/")[0]) not in _KEPT_FOLDERS:
            os.rmdir(store.absolute(path))
