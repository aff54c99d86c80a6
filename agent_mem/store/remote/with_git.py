"""Fetching and pushing with the git program.

git never opens the store's history or the project as a repository, because a clone or an archive can carry their
config and hooks. It runs in a temporary repository that borrows only the history's objects. That repository is in
the store's `.local/`, so a user's `includeIf "gitdir:..."` for the project's folder applies to it.
"""

import os
import shlex
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO

from dulwich.config import ConfigFile
from dulwich.objects import ObjectID
from dulwich.refs import Ref
from dulwich.repo import Repo

from agent_mem.store import disk
from agent_mem.store.checkout import object_name
from agent_mem.store.git_program import git_command
from agent_mem.store.history.objects import object_id
from agent_mem.store.remote import failures
from agent_mem.store.remote.folder import refuse_abandoned_lock
from agent_mem.store.remote.git_process import GitResult, run_until_silent
from agent_mem.store.remote.heads import RemoteHead, choose_head, head_at
from agent_mem.store.remote.objects import IncompleteError, check_complete, complete_tips, is_complete
from agent_mem.store.remote.urls import local_path, scheme_of
from agent_mem.store.store import Store

_FOLDER_PREFIX = "transfer-"
_STALE_FOLDER_SECONDS = 86400
# By default git keeps hundreds of MB of a long history's versions in memory.
_BOUNDED_MEMORY = ("pack.threads=1", "pack.windowMemory=32m", "pack.deltaCacheSize=16m", "core.deltaBaseCacheLimit=16m")
# These override the user's config, which is written for repositories of code.
_SETTINGS = (
    # The temporary repository lacks most of the history's refs, so cleaning it up would delete objects in use.
    *("gc.auto=0", "maintenance.auto=false"),
    # git shows its progress only while it receives a pack, not while it unpacks one into loose objects.
    "fetch.unpackLimit=1",
    "core.fsync=objects,pack-metadata",
    # git adds to a fetched pack the whole of each file that it has a delta for. Such packs are soon packed again.
    "core.looseCompression=0",
    *_BOUNDED_MEMORY,
    # dulwich keeps none of these indexes up to date, and a copied history could carry forged ones.
    *("core.commitGraph=false", "core.multiPackIndex=false", "pack.useBitmaps=false"),
    *("fetch.writeCommitGraph=false", "pack.writeReverseIndex=false"),
    *("push.negotiate=false", "push.pushOption=", "push.useForceIfIncludes=false"),
    "protocol.ext.allow=never",
)
# A remote that is a folder may have come with a clone too, so nothing that its config names may run.
_FOLDER_SETTINGS = (
    *("core.alternateRefsCommand=true", "receive.autogc=false", "receive.denyCurrentBranch=refuse"),
    "core.fsync=all",
    # A pack keeps its deltas, which the next fetch then need not work out again.
    *("receive.unpackLimit=1", "core.looseCompression=1"),
    *_BOUNDED_MEMORY,
)


class _Remote:
    """The remote, as git sees it from the temporary repository in `folder`."""

    def __init__(self, repo: Repo, folder: str) -> None:
        self.folder = folder
        # The name is random, so that no `remote.origin.*` in the user's config applies.
        self.name = os.path.basename(folder)
        self._variables = {"GIT_DIR": folder, "GIT_OBJECT_DIRECTORY": os.fspath(repo.object_store.path)}

    def write(self, name: str, data: bytes) -> None:
        disk.write_new(os.path.join(self.folder, name), data, durable=False)

    def run(self, *arguments: str, trace_data: bool = False) -> GitResult:
        variables = self._variables if trace_data else self._variables | {"GIT_TRACE_CURL_NO_DATA": "1"}
        return run_until_silent(git_command(*arguments, settings=_SETTINGS), self.folder, variables)

    def list_refs(self, pattern: str = "refs/heads/*") -> tuple[dict[Ref, ObjectID], bytes]:
        """Returns the matching refs with their commits, and the ref that the remote's HEAD points at, if it says."""
        result = self.run("ls-remote", "--symref", self.name, "HEAD", pattern)
        if result.code:
            raise failures.GitError(result.messages)
        refs, default = {}, ""
        for line in result.stdout.split("\n"):
            value, _, ref = line.partition("\t")
            if object_name(value):
                refs[Ref(os.fsencode(ref))] = object_id(value)
            elif ref == "HEAD":
                default = value.removeprefix("ref: ")
        if any("object-format=sha256" in packet for packet in result.packets):
            raise failures.not_sha1()
        # An empty remote names its default branch too, but `ls-remote` does not print that.
        for packet in result.packets:
            if packet.startswith("unborn HEAD symref-target:"):
                default = _unescaped(packet.partition(":")[2])
        return refs, os.fsencode(default)


def _unescaped(traced: str) -> str:
    """Decodes a traced ref name, in which git writes each byte that is not ASCII as a backslash and octal digits."""
    first, *escapes = traced.encode().split(b"\\")
    decoded = first
    for escape in escapes:
        # Where C's `char` is signed, git sign-extends the byte to 11 digits.
        digits = 11 if escape.startswith(b"37777777") else 3
        decoded += bytes([int(escape[:digits], 8) & 0xFF]) + escape[digits:]
    return os.fsdecode(decoded)


@contextmanager
def _temporary_repository(store: Store, repo: Repo, url: str) -> Iterator[_Remote]:
    """Writes a minimal bare repository, and removes it afterwards. `git init` would apply the user's defaults."""
    store.prepare_local()
    _remove_stale_folders(store.local(""))
    remote = _Remote(repo, tempfile.mkdtemp(prefix=_FOLDER_PREFIX, dir=store.local("")))
    try:
        if scheme_of(url) not in ("", "scp"):
            # git knows its schemes only in lower case.
            url = f"{scheme_of(url)}://{url.partition('://')[2]}"
        config, text = ConfigFile(), BytesIO()
        config.set(b"core", b"repositoryformatversion", b"0")
        config.set(b"core", b"bare", True)
        config.set((b"remote", remote.name.encode()), b"url", os.fsencode(url))
        config.write_to_file(text)
        remote.write("config", text.getvalue())
        remote.write("HEAD", f"ref: refs/heads/{remote.name}\n".encode())
        os.mkdir(os.path.join(remote.folder, "refs"))
        if shallow := repo.get_shallow():
            remote.write("shallow", b"".join(commit + b"\n" for commit in shallow))
        yield remote
    finally:
        disk.remove_folder(remote.folder, ignore_errors=True)


def _remove_stale_folders(parent: str) -> None:
    """Removes the temporary repositories of processes that were killed."""
    for name in os.listdir(parent):
        path = os.path.join(parent, name)
        with suppress(FileNotFoundError):
            if name.startswith(_FOLDER_PREFIX) and time.time() - os.path.getmtime(path) > _STALE_FOLDER_SECONDS:
                disk.remove_folder(path, ignore_errors=True)


def fetch(store: Store, repo: Repo, url: str, ref: str, known: str, on_answer: Callable[[], None]) -> RemoteHead:
    """Implements `transfer.fetch`."""
    with _temporary_repository(store, repo, url) as remote:
        head = head_at(remote.list_refs(ref)[0], ref) if ref else choose_head(*remote.list_refs())
        on_answer()
        if head.commit in ("", known):
            return head
        tips = complete_tips(repo, known)
        if is_complete(repo, object_id(head.commit), tips):
            return head
        # These refs tell the remote what we already have.
        remote.write("packed-refs", b"".join(b"%s refs/known/%s\n" % (tip, tip) for tip in tips))
        options = ("--progress", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")
        result = remote.run("fetch", *options, remote.name, os.fsdecode(head.ref))
        if result.code:
            raise failures.GitError(result.messages)
        # The branch may have moved since it was listed.
        fetch_head = disk.read_bytes(os.path.join(remote.folder, "FETCH_HEAD")) or b""
        commit = object_name(os.fsdecode(fetch_head).partition("\t")[0])
    if not commit:
        raise IncompleteError("the remote is a shallow clone")
    check_complete(repo, object_id(commit), tips)
    return head._replace(commit=commit)


def send(store: Store, repo: Repo, url: str, head: RemoteHead, commit: str) -> bool:
    """Implements `transfer.send`."""
    ref, path = os.fsdecode(head.ref), local_path(url)
    options = ["--porcelain", "--progress", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"]
    options.append(f"--force-with-lease={ref}:{head.commit}")
    if path:
        options.append("--receive-pack=" + shlex.join(git_command("receive-pack", settings=_FOLDER_SETTINGS)))
    with _temporary_repository(store, repo, url) as remote:
        # Over HTTP, git shows no progress while it uploads a buffer. Only the trace of the data shows life.
        result = remote.run("push", *options, remote.name, f"{commit}:{ref}", trace_data=True)
        flag, summary = _push_status(result.stdout, ref)
        if flag == "=":
            # The branch was already at `commit`, so another push moved it there, unless it never had to move.
            return commit == head.commit
        if flag and flag != "!":
            return True
        if summary == "[rejected] (stale info)":
            return False
        if not summary.startswith("[remote rejected]"):
            raise failures.GitError([*result.messages, summary])
        reason = summary.partition(" (")[2].removesuffix(")")
        if reason == "branch is currently checked out":
            raise failures.checked_out(url, head)
        details = [line.removeprefix("remote:") for line in result.messages if line.startswith("remote:")]
        if details:
            reason += ": " + " ".join(details)
        if path:
            refuse_abandoned_lock(path, head)
        # Servers word a lost race in many ways, so also check whether the branch has moved.
        if failures.is_lost_race(reason) or remote.list_refs(ref)[0].get(head.ref, b"").decode() != head.commit:
            return False
        raise failures.update_refused(url, head, reason)


def _push_status(porcelain: str, ref: str) -> tuple[str, str]:
    """Returns the flag and the summary that `git push --porcelain` printed for `ref`. Both are empty if it did not."""
    for line in porcelain.split("\n"):
        flag, found, rest = line.partition("\t")
        refspec, _, summary = rest.partition("\t")
        if found and refspec.endswith(f":{ref}"):
            return flag, summary
    return "", ""
