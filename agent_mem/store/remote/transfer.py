"""The store's remote: its address, and moving commits to and from it.

Only the user's own git settings apply. Those of the store's history may have come with a clone or an archive.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from dulwich.config import ConfigFile, StackedConfig, apply_instead_of
from dulwich.repo import Repo

from agent_mem.errors import AmemError
from agent_mem.store.git_dirs import git_dir
from agent_mem.store.history.objects import retry_on_stale_lock
from agent_mem.store.history.repository import History
from agent_mem.store.remote import folder
from agent_mem.store.remote.heads import RemoteHead
from agent_mem.store.remote.urls import absolute_url, local_path, shown_url
from agent_mem.store.store import Store

__all__ = ["RemoteHead", "absolute_url", "fetch", "remote_url", "send", "set_remote_url", "shown_url"]

_ORIGIN = (b"remote", b"origin")


def remote_url(store: Store) -> str:
    """Empty if the store has no remote."""
    if history := git_dir(store):
        with suppress(KeyError, FileNotFoundError, ValueError), open(os.path.join(history, "config"), "rb") as file:
            return os.fsdecode(ConfigFile.from_file(file, file_opener=_refuse_include).get(_ORIGIN, b"url"))
    return ""


def _refuse_include(path: object) -> NoReturn:
    raise FileNotFoundError(path)


def set_remote_url(store: Store, url: str) -> None:
    """The caller holds the lock."""
    if remote_url(store) != url:
        with History(store) as history:
            config = history.repo.get_config()
            config.set(_ORIGIN, b"url", os.fsencode(url))
            config.set(_ORIGIN, b"fetch", b"+refs/heads/*:refs/remotes/origin/*")
            retry_on_stale_lock(config.write_to_path)


def fetch(store: Store, url: str, *, known: str = "") -> RemoteHead:
    """Add the objects of the remote's newest commit, unless it is `known`. Writes no ref, and needs no lock."""
    with _transfer(store, url, push=False) as (repo, address):
        if path := local_path(address):
            return folder.fetch(repo, path, known)
        from agent_mem.store.remote import server

        return server.fetch(repo, address, known)


def send(store: Store, url: str, head: RemoteHead, commit: str) -> bool:
    """Move the remote's branch from exactly `head.commit` to `commit`. False if another push came first."""
    with _transfer(store, url, push=True) as (repo, address):
        if path := local_path(address):
            return folder.send(repo, path, head, commit)
        from agent_mem.store.remote import server

        return server.send(repo, address, head, commit)


@contextmanager
def _transfer(store: Store, url: str, *, push: bool) -> Iterator[tuple[Repo, str]]:
    """The store's repository, and the address after the user's `insteadOf` settings."""
    address = absolute_url(url, store.root)
    with History(store) as history:
        try:
            if not local_path(address):
                address = absolute_url(apply_instead_of(StackedConfig.default(), url, push), store.root)
            yield history.repo, address
        except AmemError:
            raise
        # What the other side holds or says can make dulwich raise nearly anything.
        except Exception as error:
            from agent_mem.store.remote.failures import explain

            raise explain(error, address) from None
