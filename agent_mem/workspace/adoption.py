"""The first visit to a store in its present place: after a clone, a copy, an unpacking or an upgrade.

A project can carry a `.local/` that someone else wrote. Its data stays, but amem acts on nothing in it.
"""

import os

from agent_mem.index import sealed_database
from agent_mem.model.settings import JUDGE_SETTING
from agent_mem.store import disk
from agent_mem.store import local_files as local
from agent_mem.store.git_dirs import git_dir
from agent_mem.store.history.origin import mark_as_copy, was_written_here
from agent_mem.store.local.append_log import reseal_append_log
from agent_mem.store.project.git_index import git_tracks
from agent_mem.store.store import Store

_MADE_BY_LOCKING = {local.IGNORE_RULE, local.SEAL, local.LOCK}
# Caches are rebuilt silently, as they are whenever they are out of date.
_REPORTED = (local.JOURNAL, local.WRITING, local.HOOK_LOG, local.INBOX)


def adopt(store: Store) -> None:
    """Decides whether the local state was written in this place, and records that. The caller holds the lock."""
    names = sorted(set(os.listdir(store.local(""))) - _MADE_BY_LOCKING)
    is_tracked = git_tracks(store.local("").rstrip(os.sep))
    is_original = (
        not is_tracked and local.ORIGIN not in names and (was_written_here(store) if git_dir(store) else not names)
    )
    remote = ""
    if is_original:
        _seal_older_files(store)
        if git_dir(store):
            from agent_mem.store.remote.transfer import remote_url

            remote = remote_url(store)
    else:
        _clear_copy(store, names, came_by_git=is_tracked)
    # An ignore rule that came with the project could let `git add` take this user's local state.
    disk.replace_file(store.local(local.IGNORE_RULE), b"*\n", durable=False)
    store.save_sealed(local.ORIGIN, {"is_original": is_original, "remote": remote})


def _seal_older_files(store: Store) -> None:
    """Seals the files of release 1.0 that cannot be built again. That release wrote no seals."""
    for name in (local.PLAN, local.INSTALLED, local.HEAD, local.ACTIVE_BRANCH):
        if value := store.load_local(name):
            store.save_sealed(name, value)
    if os.path.isfile(store.local(local.HOOK_STATE)):
        sealed_database.seal_database(store, local.HOOK_STATE)


def _clear_copy(store: Store, names: list[str], *, came_by_git: bool) -> None:
    """Removes the local files that amem would act on, and reports those that matter."""
    removed = [name for name in names if name.removesuffix("-journal") in local.NOT_FOR_COPIES]
    if local.APPEND_LOG in removed and not came_by_git and os.path.isfile(store.local(local.APPEND_LOG)):
        removed.remove(local.APPEND_LOG)
        reseal_append_log(store)
    if came_by_git:
        store.notices.append(
            "The project's git tracks files in .context/.local, which is for one machine only. "
            f"amem ignored what they ask for ({local.described(names) or local.LOCK}). "
            "`git rm -r --cached .context/.local` stops tracking them."
        )
    elif reported := [name for name in removed if name in _REPORTED]:
        store.notices.append(f"This store is a copy, so amem ignored in .context/.local: {', '.join(reported)}.")
    if store.load_local(local.SETTINGS).get(JUDGE_SETTING):
        store.notices.append(f"This store is a copy, so {JUDGE_SETTING} is off until you set it again.")
    mark_as_copy(store)
    for path in map(store.local, removed):
        disk.remove_folder(path) if os.path.isdir(path) else disk.remove(path)
