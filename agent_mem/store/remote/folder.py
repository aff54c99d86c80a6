"""Checks on a remote that is a folder on this machine, where no server makes them."""

import os
import time
from contextlib import suppress
from glob import escape, glob

from dulwich.errors import NotGitRepository
from dulwich.repo import Repo

from agent_mem.errors import AmemError
from agent_mem.store import disk
from agent_mem.store.remote import failures
from agent_mem.store.remote.heads import RemoteHead

_ABANDONED_SECONDS = 60


def find_repository(path: str) -> str:
    """Returns the repository at `path` or at `path.git`. Raises an error unless dulwich can safely use it."""
    for candidate in (path, path + ".git"):
        with suppress(NotGitRepository), Repo(candidate) as remote:
            if remote.object_format.name != "sha1":
                raise failures.not_sha1()
            if os.path.isdir(os.path.join(remote.commondir(), "reftable")):
                raise AmemError(f"{path} keeps its refs in the reftable format.", "Install git 2.45 or newer.")
            return candidate
    raise NotGitRepository


def is_checked_out(path: str, head: RemoteHead) -> bool:
    """Whether any worktree of the repository at `path` has the branch checked out."""
    with Repo(path) as remote:
        common_dir = remote.commondir()
        head_files = glob(os.path.join(escape(common_dir), "worktrees", "*", "HEAD"))
        if not remote.get_config().get_boolean(b"core", b"bare", remote.bare):
            head_files.append(os.path.join(common_dir, "HEAD"))
    return any((disk.read_bytes(file) or b"").strip() == b"ref: " + head.ref for file in head_files)


def refuse_abandoned_lock(path: str, head: RemoteHead) -> None:
    """Raises an error if a push that was killed has left the branch locked in the repository at `path`."""
    for git_dir in (path, path + ".git", os.path.join(path, ".git")):
        refuse_if_abandoned(os.path.join(git_dir, *os.fsdecode(head.ref).split("/")) + ".lock")
        refuse_if_abandoned(os.path.join(git_dir, "reftable", "tables.list.lock"))


def refuse_if_abandoned(lock: str) -> None:
    """Raises an error if the lock file is old. Like git, amem never removes a lock that another process made."""
    with suppress(FileNotFoundError, NotADirectoryError):
        if time.time() - os.path.getmtime(lock) > _ABANDONED_SECONDS:
            raise AmemError(
                "The remote's branch is locked by a push that never finished.", f"If no push is running, delete {lock}."
            )
