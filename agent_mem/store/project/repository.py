"""Read-only questions about the project's repository.

dulwich answers them, so that they need no git program. git is asked about a repository that dulwich cannot read.
"""

import os
from collections.abc import Callable
from contextlib import suppress

from dulwich.ignore import IgnoreFilterManager
from dulwich.objects import ObjectID
from dulwich.repo import Repo

from agent_mem.store import disk
from agent_mem.store.checkout import Checkout, find_checkout
from agent_mem.store.store import Store


def _with_dulwich(checkout: Checkout, question: Callable[[Repo], bool]) -> bool | None:
    """Returns dulwich's answer to the question, or None if it cannot read the repository."""
    # dulwich refuses some repository formats, each with an exception of its own.
    with suppress(Exception), Repo(checkout.root) as repo:
        return question(repo)
    return None


def _ask_git(checkout: Checkout, *arguments: str) -> str | None:
    from agent_mem.store.git_program import ask_git

    return ask_git(checkout.root, *arguments)


def reachable_from(checkout: Checkout, tips: list[str], commits: list[str]) -> list[str]:
    """Returns those of `commits` that are in the history of one of `tips`."""
    return [commit for commit in commits if _is_reachable(checkout, tips, commit)]


def _is_reachable(checkout: Checkout, tips: list[str], commit: str) -> bool:
    from dulwich.graph import can_fast_forward

    def question(repo: Repo) -> bool:
        return any(can_fast_forward(repo, ObjectID(commit.encode()), ObjectID(tip.encode())) for tip in tips)

    answer = _with_dulwich(checkout, question)
    if answer is None:
        return _ask_git(checkout, "rev-list", "--max-count=1", commit, "--not", *tips, "--") == ""
    return answer


def _path_in(checkout: Checkout, store: Store) -> str:
    """Returns the store's path in the checkout, with a trailing slash."""
    return os.path.relpath(store.root, checkout.root).replace(os.sep, "/") + "/"


def in_project_index(store: Store) -> bool:
    """Whether the project's git tracks any of the store's files."""
    checkout = find_checkout(os.path.dirname(store.root))
    if not checkout or store.is_personal:
        return False
    prefix = _path_in(checkout, store)
    answer = _with_dulwich(checkout, lambda repo: any(disk.os_text(p).startswith(prefix) for p in repo.open_index()))
    if answer is None:
        listed = _ask_git(checkout, "ls-files", "-z", "--", f":(literal){prefix}") or ""
        return listed.startswith(prefix)
    return answer


def visible_to_project(store: Store) -> bool:
    """Whether the store is in a git project whose ignore rules do not cover it."""
    checkout = find_checkout(os.path.dirname(store.root))
    # A home folder may be a repository of dotfiles, which is no project of the personal store's.
    if not checkout or store.is_personal:
        return False
    path = _path_in(checkout, store)
    # To git a link is a file, so a rule for folders does not match it.
    if os.path.islink(store.root):
        # dulwich would follow the link and see a folder.
        return _ask_git(checkout, "check-ignore", "--no-index", "--", f"./{path.rstrip('/')}") == ""
    answer = _with_dulwich(checkout, lambda repo: not IgnoreFilterManager.from_repo(repo).is_ignored(path))
    if answer is None:
        return _ask_git(checkout, "check-ignore", "--no-index", "--", f"./{path}") == ""
    return answer
