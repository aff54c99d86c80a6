"""Finds and ends a merge or rebase that git left unfinished in the store's history, as the npm tool's `pull` can."""

import os
from contextlib import suppress
from typing import NamedTuple

from dulwich.refs import HEADREF, Ref

from agent_mem.store import disk
from agent_mem.store.checkout import head_ref, is_ref_name, object_name, resolve_ref
from agent_mem.store.git_dirs import git_dir
from agent_mem.store.history.objects import object_id, retry_on_stale_lock
from agent_mem.store.history.repository import History
from agent_mem.store.store import Store

_REBASE_FOLDERS = ("rebase-merge", "rebase-apply")
_STATE_FILES = ("MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "AUTO_MERGE", "REBASE_HEAD")


class Unfinished(NamedTuple):
    # This is "merge" or "rebase".
    kind: str
    # HEAD does not include this commit yet.
    tip: str
    # A rebase started on this branch. It is empty for a merge, and for a rebase that was not on a branch.
    ref: str = ""


def unfinished(store: Store) -> Unfinished | None:
    """Returns the merge or rebase that is in progress, if there is one."""
    folder = git_dir(store)

    def first_line(*parts: str) -> str:
        return disk.os_text(disk.read_bytes(os.path.join(folder, *parts)) or b"").partition("\n")[0].strip()

    if not folder:
        return None
    for state in _REBASE_FOLDERS:
        if tip := object_name(first_line(state, "orig-head")):
            ref = first_line(state, "head-name")
            if not (ref.startswith("refs/heads/") and is_ref_name(ref)) or head_ref(folder) not in ("", ref):
                return Unfinished("rebase", tip)
            return Unfinished("rebase", resolve_ref(folder, ref) or tip, ref)
    return Unfinished("merge", tip) if (tip := object_name(first_line("MERGE_HEAD"))) else None


def conclude(history: History, state: Unfinished) -> None:
    """Puts HEAD back on its branch and removes git's state files. Call it once HEAD includes `state.tip`."""
    if state.ref:
        refs, ref = history.repo.refs, Ref(disk.os_bytes(state.ref))
        retry_on_stale_lock(lambda: refs.set_if_equals(ref, None, object_id(history.head())))
        retry_on_stale_lock(lambda: refs.set_symbolic_ref(HEADREF, ref))
    for name in _STATE_FILES:
        with suppress(FileNotFoundError):
            os.remove(os.path.join(history.folder, name))
    for name in _REBASE_FOLDERS:
        disk.remove_folder(os.path.join(history.folder, name), ignore_errors=True)
