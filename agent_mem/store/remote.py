"""The store's remote: its address, and moving commits to and from it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dulwich.config import ConfigFile

from agent_mem.errors import AmemError
from agent_mem.store.head import git_dir
from agent_mem.store.history import History, past_stale_locks
from agent_mem.store.store import Store
from agent_mem.store.transport import folder
from agent_mem.store.transport.heads import RemoteHead
from agent_mem.store.transport.objects import IncompleteError
from agent_mem.store.transport.urls import absolute_url, local_path, shown_url

__all__ = ["RemoteHead", "absolute_url", "fetch", "remote_url", "send", "set_remote_url", "shown_url"]

_ORIGIN = (b"remote", b"origin")


def remote_url(store: Store) -> str:
    """Empty if the store has no remote."""
    if history := git_dir(store):
        with suppress(KeyError, FileNotFoundError, ValueError):
            return os.fsdecode(ConfigFile.from_path(os.path.join(history, "config")).get(_ORIGIN, b"url"))
    return ""


def set_remote_url(store: Store, url: str) -> None:
    """The caller holds the lock."""
    if remote_url(store) != url:
        with History(store) as history:
            config = history.repo.get_config()
            config.set(_ORIGIN, b"url", os.fsencode(url))
            config.set(_ORIGIN, b"fetch", b"+refs/heads/*:refs/remotes/origin/*")
            past_stale_locks(config.write_to_path)


def fetch(store: Store, url: str, *, known: str = "") -> RemoteHead:
    """Add the objects of the remote's newest commit, unless it is `known`. Writes no ref, and needs no lock."""
    url = absolute_url(url, store.root)
    with History(store) as history, _explained(url):
        if path := local_path(url):
            return folder.fetch(history.repo, path, known)
        raise AmemError("Only paths are supported.")


def send(store: Store, url: str, head: RemoteHead, commit: str) -> bool:
    """Move the remote's branch from exactly `head.commit` to `commit`. False if another push came first."""
    url = absolute_url(url, store.root)
    with History(store) as history, _explained(url):
        if path := local_path(url):
            return folder.send(history.repo, path, head, commit)
        raise AmemError("Only paths are supported.")


@contextmanager
def _explained(url: str) -> Iterator[None]:
    try:
        yield
    except AmemError:
        raise
    except IncompleteError as error:
        raise AmemError(
            f"The history shared with {shown_url(url)} is incomplete: {error}.",
            "Try again. If it fails again, run `git fsck` on both sides; a shallow clone cannot be shared.",
        ) from None
    # What the other side holds or says can make dulwich raise nearly anything.
    except Exception as error:
        raise AmemError(
            f"The transfer with {shown_url(url)} failed: {str(error) or type(error).__name__}.",
            "Check that the remote is a sound git repository that you may use, and try again.",
        ) from None
