"""Checking that a commit is complete: that the store's history holds every object that it needs.

Only a commit that a ref leads to is assumed to be complete. Any other may be left from an interrupted transfer.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from stat import S_ISDIR

from dulwich.objects import S_ISGITLINK, Blob, Commit, ObjectID, Tree
from dulwich.repo import Repo


class IncompleteError(Exception):
    """An object that a commit needs is missing, or of the wrong type."""


def complete_tips(repo: Repo, known: str) -> list[ObjectID]:
    """Returns the commits that are assumed to be complete: `known`, and those of all refs but tags."""
    names = [ObjectID(known.encode())] if known else []
    names += [name for ref, name in repo.get_refs().items() if not ref.startswith(b"refs/tags/")]
    return [name for name in dict.fromkeys(names) if name in repo.object_store]


def ancestors(repo: Repo, tips: Iterable[ObjectID]) -> Iterator[ObjectID]:
    """Yields `tips` and their ancestors, nearest first. A missing commit is skipped."""
    queue = list(tips)
    seen = set(queue)
    for name in queue:
        with suppress(KeyError):
            if isinstance(commit := repo.object_store[name], Commit):
                yield name
                parents = [parent for parent in repo.get_parents(name, commit) if parent not in seen]
                seen.update(parents)
                queue += parents


def check_complete(repo: Repo, commit: ObjectID, tips: list[ObjectID]) -> None:
    """Raises IncompleteError unless `commit` is complete. The check stops at `tips` and their ancestors."""
    complete_commits = cache(lambda: set(ancestors(repo, tips)))
    seen: set[ObjectID] = set()
    stack: list[tuple[ObjectID, type[Commit | Tree | Blob]]] = [(commit, Commit)]
    while stack:
        name, expected_type = stack.pop()
        if name in seen:
            continue
        seen.add(name)
        if name not in repo.object_store:
            raise IncompleteError(f"object {name[:12].decode()} is missing")
        if expected_type is Blob or (expected_type is Commit and (name in tips or name in complete_commits())):
            continue
        item = repo.object_store[name]
        if not isinstance(item, expected_type):
            raise IncompleteError(f"object {name[:12].decode()} is not a {expected_type.__name__.lower()}")
        if isinstance(item, Commit):
            stack.append((item.tree, Tree))
            stack += [(parent, Commit) for parent in item.parents]
        elif isinstance(item, Tree):
            # A submodule's commit belongs to another repository.
            children = (child for child in item.iteritems() if not S_ISGITLINK(child.mode))
            stack += [(child.sha, Tree if S_ISDIR(child.mode) else Blob) for child in children]


def is_complete(repo: Repo, commit: ObjectID, tips: list[ObjectID]) -> bool:
    try:
        check_complete(repo, commit, tips)
    except IncompleteError:
        return False
    return True
