"""A remote that is a folder on this machine. No git program is needed, and none of the remote's hooks runs."""

import os
import time
from contextlib import suppress
from glob import escape, glob

from dulwich.errors import NotGitRepository
from dulwich.file import adjust_shared_perm
from dulwich.refs import HEADREF, DiskRefsContainer
from dulwich.repo import Repo

from agent_mem.errors import AmemError
from agent_mem.store import disk
from agent_mem.store.history.objects import object_id
from agent_mem.store.remote.heads import RemoteHead, choose_head
from agent_mem.store.remote.objects import copy_commit, whole_tips

_ABANDONED_SECONDS = 60


def _open(path: str) -> Repo:
    for candidate in (path, path + ".git"):
        with suppress(NotGitRepository):
            remote = Repo(candidate)
            if remote.object_format.name == "sha1":
                return remote
            remote.close()
            raise AmemError(f"{path} does not use SHA-1 object names.", "Use a repository in git's default format.")
    raise AmemError(
        f"There is no git repository at {path}.", "Check the path, or make one there with `git init --bare`."
    )


def fetch(repo: Repo, path: str, known: str) -> RemoteHead:
    with _open(path) as remote:
        head = choose_head(remote.get_refs(), (remote.refs.read_ref(HEADREF) or b"").removeprefix(b"ref: "))
        if head.commit not in ("", known):
            copy_commit(remote, repo, object_id(head.commit), whole_tips(repo, known))
        return head


def send(repo: Repo, path: str, head: RemoteHead, commit: str) -> bool:
    with _open(path) as remote:
        if _is_checked_out(remote, head):
            raise AmemError(
                f"{path} has the branch {head.branch} checked out, and a push would leave its files behind.",
                "Share through a bare repository (`git init --bare`), or pull from the other side.",
            )
        if _commit_now(remote, head) != head.commit:
            return False
        remote.object_store.fsync_object_files = True
        copy_commit(repo, remote, object_id(commit), whole_tips(remote))
        return _swap(remote, head, commit)


def _is_checked_out(remote: Repo, head: RemoteHead) -> bool:
    common = remote.commondir()
    files = glob(os.path.join(escape(common), "worktrees", "*", "HEAD"))
    if not remote.get_config().get_boolean(b"core", b"bare", remote.bare):
        files.append(os.path.join(common, "HEAD"))
    return any((disk.read_bytes(file) or b"").strip() == b"ref: " + head.ref for file in files)


def _commit_now(remote: Repo, head: RemoteHead) -> str:
    # A new container, because one remembers `packed-refs`.
    return (DiskRefsContainer(remote.commondir()).read_ref(head.ref) or b"").decode()


def _swap(remote: Repo, head: RemoteHead, commit: str) -> bool:
    """Under git's own lock file, which is only ever removed by the process that made it."""
    path = os.path.join(remote.commondir(), *os.fsdecode(head.ref).split("/"))
    lock = path + ".lock"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        os.close(os.open(lock, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666))
    except FileExistsError:
        with suppress(FileNotFoundError):
            if time.time() - os.path.getmtime(lock) > _ABANDONED_SECONDS:
                raise AmemError(
                    "The remote's branch is locked by a push that never finished.",
                    f"If no push is running, delete {lock}.",
                ) from None
        return False
    try:
        if unmoved := _commit_now(remote, head) == head.commit:
            disk.write_new(lock, f"{commit}\n".encode())
            adjust_shared_perm(lock, remote.object_store.shared_perm)
    except BaseException:
        os.remove(lock)
        raise
    if not unmoved:
        os.remove(lock)
        return False
    os.replace(lock, path)
    disk.sync_folder(os.path.dirname(path))
    return True
