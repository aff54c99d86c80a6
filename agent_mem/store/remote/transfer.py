"""The store's remote: its address, and moving commits to and from it.

Only the user's own git config applies to a transfer. The history's config may have come with a clone or an archive.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn, Protocol

from dulwich.config import ConfigFile
from dulwich.repo import Repo

from agent_mem.errors import AmemError
from agent_mem.store.git_dirs import git_dir
from agent_mem.store.history.objects import retry_on_stale_lock
from agent_mem.store.history.repository import History
from agent_mem.store.remote.heads import RemoteHead
from agent_mem.store.remote.urls import absolute_url, shown_url, split_ref
from agent_mem.store.store import Store

__all__ = ["RemoteHead", "absolute_url", "fetch", "remote_url", "send", "set_remote_url", "shown_url"]

_ORIGIN = (b"remote", b"origin")
# An address with a ref is saved under this name, which release 1.0 does not read. Over HTTP that release would drop
# the ref from the address, and could then push memory to a branch of the project.
_PROJECT = (b"remote", b"project")


def remote_url(store: Store) -> str:
    """Returns the saved address of the remote, or an empty string if the store has none."""
    if history := git_dir(store):
        with suppress(KeyError, FileNotFoundError, ValueError), open(os.path.join(history, "config"), "rb") as file:
            config = ConfigFile.from_file(file, file_opener=_refuse_include)
            with suppress(KeyError):
                return os.fsdecode(config.get(_ORIGIN, b"url"))
            url = os.fsdecode(config.get(_PROJECT, b"url"))
            return url if split_ref(url)[1] else ""
    return ""


def _refuse_include(path: object) -> NoReturn:
    """Makes every file that the history's config includes look missing, since it could be any file."""
    raise FileNotFoundError(path)


def set_remote_url(store: Store, url: str) -> None:
    """Saves `url` in the history's config, in place of any earlier one. The caller holds the lock."""
    if remote_url(store) != url:
        with History(store) as history:
            config = history.repo.get_config()
            has_ref = bool(split_ref(url)[1])
            with suppress(KeyError):
                del config[_ORIGIN if has_ref else _PROJECT]
            if has_ref:
                config.set(_PROJECT, b"url", os.fsencode(url))
            else:
                config.set(_ORIGIN, b"url", os.fsencode(url))
                config.set(_ORIGIN, b"fetch", b"+refs/heads/*:refs/remotes/origin/*")
            retry_on_stale_lock(config.write_to_path)


def fetch(store: Store, url: str, *, known: str = "", on_answer: Callable[[], None] = lambda: None) -> RemoteHead:
    """Returns the remote's branch and its newest commit, and adds that commit's objects unless it is `known`.

    It writes no ref, so it needs no lock. `on_answer` is called when the remote has listed its refs.
    """
    address, ref = split_ref(absolute_url(url, store.root))
    with History(store) as history, _explaining_failures(address):
        return _transport().fetch(store, history.repo, address, ref, known, on_answer)


def send(store: Store, url: str, head: RemoteHead, commit: str) -> bool:
    """Moves the remote's branch from exactly `head.commit` to `commit`. Returns False if another push came first."""
    address, _ = split_ref(absolute_url(url, store.root))
    with History(store) as history, _explaining_failures(address):
        return _transport().send(store, history.repo, address, head, commit)


class _Transport(Protocol):
    """The functions that both `with_git` and `with_dulwich` have."""

    def fetch(
        self, store: Store, repo: Repo, url: str, ref: str, known: str, on_answer: Callable[[], None]
    ) -> RemoteHead: ...

    def send(self, store: Store, repo: Repo, url: str, head: RemoteHead, commit: str) -> bool: ...


def _transport() -> _Transport:
    """Returns the module that does the networking: git if it is on the PATH, and otherwise dulwich."""
    from agent_mem.store.git_program import find_git

    if find_git():
        from agent_mem.store.remote import with_git

        return with_git
    from agent_mem.store.remote import with_dulwich

    return with_dulwich


@contextmanager
def _explaining_failures(url: str) -> Iterator[None]:
    try:
        yield
    except AmemError:
        raise
    # What a remote holds or sends can make dulwich raise nearly anything.
    except Exception as error:
        from agent_mem.store.remote.failures import explain

        raise explain(error, url) from None
