"""Questions about the project's own repository that take dulwich. Nothing here writes to it."""

import os
from contextlib import suppress

from dulwich.config import ConfigFile, match_glob_pattern
from dulwich.ignore import IgnoreFilterManager
from dulwich.objects import ObjectID
from dulwich.repo import Repo

from agent_mem.store.checkout import Checkout, find_checkout
from agent_mem.store.store import Store


def configured_user(config_paths: list[str], checkout: Checkout | None) -> list[str]:
    """Name and e-mail address. Later files win."""

    def in_git_dir(pattern: str) -> bool:
        pattern = os.path.expanduser(pattern) + "**" * pattern.endswith("/")
        return bool(checkout and match_glob_pattern(checkout.git_dir, pattern))

    user = ["", ""]
    for path in config_paths:
        with suppress(OSError, ValueError):
            config = ConfigFile.from_path(path, condition_matchers={"gitdir:": in_git_dir})
            for place, key in enumerate((b"name", b"email")):
                with suppress(KeyError):
                    user[place] = config.get(b"user", key).decode(errors="replace")
    return user


def reachable_from(checkout: Checkout, tips: list[str], commits: list[str]) -> list[str]:
    """Those of `commits` that one of `tips` contains."""
    from dulwich.graph import can_fast_forward

    with suppress(Exception), Repo(checkout.root) as repo:
        ids = {name: ObjectID(name.encode()) for name in (*tips, *commits)}
        return [commit for commit in commits if any(can_fast_forward(repo, ids[commit], ids[tip]) for tip in tips)]
    return []


def _store_in_checkout(store: Store) -> tuple[Checkout, str] | None:
    """The checkout that holds the store, and the store's path in it, with a closing slash."""
    checkout = find_checkout(os.path.dirname(store.root))
    return checkout and (checkout, os.path.relpath(store.root, checkout.root).replace(os.sep, "/") + "/")


def in_project_index(store: Store) -> bool:
    """Whether the project's git tracks any of the store's files."""
    if located := _store_in_checkout(store):
        checkout, prefix = located
        # dulwich refuses some repository formats, each with an exception of its own.
        with suppress(Exception), Repo(checkout.root) as repo:
            return any(path.startswith(os.fsencode(prefix)) for path in repo.open_index())
    return False


def visible_to_project(store: Store) -> bool:
    """Whether `git add` in the project would take the store."""
    if located := _store_in_checkout(store):
        checkout, prefix = located
        # To git a link is a file, so a rule for folders does not match it.
        path = prefix.rstrip("/") if os.path.islink(store.root) else prefix
        with suppress(Exception), Repo(checkout.root) as repo:
            return not IgnoreFilterManager.from_repo(repo).is_ignored(path)
    return False
