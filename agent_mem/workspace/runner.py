"""Running an operation: crash recovery before it, repair and retry around it, and housekeeping after it."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from agent_mem.errors import AmemError, DamagedHistoryError
from agent_mem.index.index import is_disk_error
from agent_mem.store import disk, recovery
from agent_mem.store.checkout import head_commit
from agent_mem.store.git_dirs import git_dir, tracked_git_dir
from agent_mem.store.local.notices import save_notices, take_notices
from agent_mem.store.local_files import HEAD, PLAN
from agent_mem.store.locate import existing_folder, find_store, personal_store_at, require_store
from agent_mem.store.lock import StoreBusyError
from agent_mem.store.personal import has_personal_store
from agent_mem.store.recognition import is_store
from agent_mem.store.store import Store
from agent_mem.workspace.needs import is_personal_call, needs_of
from agent_mem.workspace.workspace import COMMAND, HOOK, Caller, Workspace

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def open_workspace(
    folder: str | os.PathLike[str], branch: str | None = None, *, store: Store | None = None, caller: Caller = COMMAND
) -> Workspace:
    """Makes the workspace for one call. Without `store`, it uses the store that serves `folder`."""
    folder = existing_folder(folder)
    return Workspace(store or require_store(folder), folder, branch, caller)


def open_for(
    folder: str | os.PathLike[str], branch: str | None, operation: object, /, *args: object, **kwargs: object
) -> Workspace:
    """Makes the workspace for a call of this operation. Where there is no store, the personal one may do."""
    folder = existing_folder(folder)
    store = find_store(folder)
    may_do_without = not store and needs_of(operation).without_project(*args, **kwargs)
    if may_do_without and (has_personal_store() or is_personal_call(**kwargs)):
        from agent_mem.store.team_hint import team_hint

        workspace = Workspace(personal_store_at(folder), folder)
        if not is_personal_call(**kwargs):
            workspace.warn(team_hint(folder) or "This project has no store, so this is only your personal memory.")
        return workspace
    return open_workspace(folder, branch, store=store)


def run(
    workspace: Workspace,
    operation: Callable[Concatenate[Workspace, Arguments], Result],
    /,
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """Calls an operation. A corrupt index or history is repaired, and an error of the disk becomes an AmemError."""
    needs, call = needs_of(operation), partial(operation, workspace, *args, **kwargs)
    if needs.project_only and workspace.store.is_personal:
        raise AmemError("This command cannot work on the personal store.", needs.project_only)
    workspace.needs_valid_config = needs.valid_config(*args, **kwargs)
    try:
        if needs.recovery:
            recover(workspace)
            workspace.warn(*workspace.config.problems, *filter(None, [workspace.config.local_problem]))
            call = partial(_retry_on_damaged_history, workspace, call)
        result = _retry_on_corrupt_index(workspace, call)
        if needs.recovery:
            _tidy_up(workspace)
        return result
    except (OSError, sqlite3.OperationalError) as error:
        raise _as_user_error(workspace, error) from error
    finally:
        workspace.close()
        _pass_on_notices(workspace, with_saved=needs.recovery)


def recover(workspace: Workspace) -> None:
    """Finishes what a crash left, and adopts a copied store. It never waits, since the lock's holder does the same."""
    store = workspace.store
    is_new_here = os.path.lexists(os.path.join(store.root, ".local")) and not store.is_adopted()
    if is_new_here or recovery.was_interrupted(store) or recovery.has_unfinished_change(store):
        with suppress(AmemError, OSError), workspace.locked(wait=0):
            pass


def repair_history(workspace: Workspace) -> bool:
    """Repairs the store's history, and returns whether it was damaged."""
    from agent_mem.store.history import repair

    with workspace.locked():
        return repair.repair_history(workspace.store)


def _retry_on_corrupt_index(workspace: Workspace, call: Callable[[], Result]) -> Result:
    try:
        return call()
    except sqlite3.DatabaseError as error:
        if is_disk_error(error):
            raise
        workspace.discard_index()
        if workspace.has_written:
            raise AmemError(
                "The search index was damaged, and cut the command short after it had written.",
                "The index is repaired. `amem log` shows what was done; do not repeat that.",
            ) from error
        return call()


def _retry_on_damaged_history(workspace: Workspace, call: Callable[[], Result]) -> Result:
    if _is_head_lost(workspace.store):
        with suppress(OSError, StoreBusyError):
            repair_history(workspace)
    try:
        return call()
    except AmemError as error:
        if not _is_history_error(error) or not os.path.isdir(workspace.store.root):
            raise
        was_damaged = repair_history(workspace)
        # Another process may have repaired it first, so the retry does not depend on `was_damaged`.
        if not workspace.has_written:
            return call()
        if not was_damaged:
            raise
        hint = "`amem status` and `amem log` show how far it came. Run it again if need be."
        raise AmemError("Damage in the history, now repaired, cut the command short.", hint) from error


def _is_head_lost(store: Store) -> bool:
    """Whether HEAD is missing or corrupt. This is checked first, because dulwich treats that as an empty history."""
    folder = git_dir(store)
    return bool(folder) and not head_commit(folder, folder) and os.path.exists(store.local(HEAD))


def _is_history_error(error: BaseException) -> bool:
    return isinstance(error, DamagedHistoryError) or isinstance(error.__cause__, DamagedHistoryError)


def _tidy_up(workspace: Workspace) -> None:
    store = workspace.store
    if workspace.has_written and workspace.caller is not HOOK and is_store(store.root):
        # Whoever changed the files pays for the index, since the next reader may be a hook with a deadline.
        with suppress(AmemError, OSError, sqlite3.DatabaseError):
            workspace.update_index()
    workspace.close()
    if recovery.is_unfinished(store, "purge") and not recovery.was_interrupted(store):
        workspace.warn("A purge was cut short, so its text may still be in the history. Run that purge again.")
    if workspace.took_lock and not workspace.caller.is_background:
        _pack_if_due(workspace)


def _pack_if_due(workspace: Workspace) -> None:
    from agent_mem.store.history.pack_schedule import packing_is_due, reset_pack_schedule

    if not packing_is_due(workspace.store):
        return
    from agent_mem.store.history.packing import pack_new_objects
    from agent_mem.store.history.repository import History

    try:
        with workspace.locked(), History(workspace.store) as history:
            # Another process may have packed while this one waited for the lock.
            if packing_is_due(workspace.store):
                reset_pack_schedule(workspace.store)
                pack_new_objects(history)
    except (AmemError, OSError) as error:
        workspace.warn(f"The history could not be packed: {error}")
        if _is_history_error(error):
            with suppress(AmemError, OSError):
                repair_history(workspace)


def _pass_on_notices(workspace: Workspace, *, with_saved: bool) -> None:
    """Turns the store's notices into warnings. Nobody reads a hook's warnings, so a hook saves them instead."""
    store = workspace.store
    new_files, workspace.new_files = list(filter(store.exists, workspace.new_files)), []
    if new_files:
        from agent_mem.model.file_names import name_problems

        problems = list(name_problems(new_files, store.scan()).values())[:3]
        store.notices += [f"{problem} Rename it, for the sake of teammates there." for problem in problems]
    # `git commit -a` leaves new files out, and `git clean` then deletes them.
    if new_files and git_dir(store) == tracked_git_dir(store):
        more = f" and {len(new_files) - 1} more" if len(new_files) > 1 else ""
        store.notices.append(f"New to git: .context/{new_files[0]}{more}. Run `git add .context` before you commit.")
    if workspace.caller.is_background:
        save_notices(store)
    elif with_saved:
        workspace.warn(*take_notices(store))
    else:
        workspace.warn(*store.notices)
        store.notices.clear()


def _as_user_error(workspace: Workspace, error: OSError | sqlite3.OperationalError) -> AmemError:
    has_written = workspace.has_written or (workspace.personal and workspace.personal.has_written)
    in_part = " A part of the command has taken effect, which `amem status` and `amem log` show." if has_written else ""
    if not isinstance(error, OSError):
        is_busy = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
        hint = "Close the program that has it open, and try again." if is_busy else "Free some space, or try again."
        return AmemError(f"The index in .context/.local cannot be used: {error}.", hint + in_part)
    if disk.may_be_held(error):
        hint = f"Close any program that has it open, and check that you may read and write it.{in_part}"
    elif error.errno not in disk.NO_ROOM:
        hint = f"Check that it exists and that you may read and write it.{in_part}"
    elif os.path.exists(workspace.store.local(PLAN)):
        hint = "Free some space. The next command then finishes the last change, which `amem log` shows."
    else:
        hint = f"Free some space and run the command again.{in_part}"
    where = f": {error.filename}" if error.filename else ""
    return AmemError(f"{str(error.strerror or error).rstrip('.')}{where}.", hint)
