"""Finding and copying the objects that a repository lacks.

Only a ref vouches for a commit. One that is merely present may be left from an interrupted transfer.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from stat import S_ISDIR

from dulwich.file import adjust_shared_perm
from dulwich.object_store import DiskObjectStore
from dulwich.objects import S_ISGITLINK, Commit, ObjectID, ShaFile, Tree
from dulwich.pack import generate_unpacked_objects
from dulwich.repo import Repo

from agent_mem.store import disk
from agent_mem.store.history.objects import retry_on_stale_lock

# As git's `transfer.unpackLimit`: a pack for every small transfer would slow every read.
_MOST_LOOSE = 100


class IncompleteError(Exception):
    """An object that a commit needs is absent, or of the wrong kind."""


def whole_tips(repo: Repo, known: str = "") -> list[ObjectID]:
    names = [ObjectID(known.encode())] if known else []
    names += [name for ref, name in repo.get_refs().items() if not ref.startswith(b"refs/tags/")]
    return [name for name in dict.fromkeys(names) if name in repo.object_store]


def ancestors(repo: Repo, tips: Iterable[ObjectID]) -> Iterator[ObjectID]:
    """Nearest first."""
    queue = list(tips)
    seen = set(queue)
    for name in queue:
        with suppress(KeyError):
            if isinstance(commit := repo.object_store[name], Commit):
                yield name
                parents = [parent for parent in repo.get_parents(name, commit) if parent not in seen]
                seen.update(parents)
                queue += parents


def missing_objects(source: Repo, target: Repo, commit: ObjectID, tips: list[ObjectID]) -> list[ObjectID]:
    """What `target` lacks of `commit`, each object after those that it names. `tips` are whole in `target`."""
    vouched = cache(lambda: set(ancestors(target, tips)))
    missing: list[ObjectID] = []
    seen: set[ObjectID] = set()
    stack: list[tuple[ObjectID, type[Commit | Tree] | None]] = [(commit, Commit)]
    while stack:
        name, kind = stack.pop()
        if kind and name in seen:
            continue
        seen.add(name)
        held = name in target.object_store
        if not held and name not in source.object_store:
            raise IncompleteError(f"object {name[:12].decode()} is missing")
        if not kind:
            missing += [] if held else [name]
        elif not (kind is Commit and held and (name in tips or name in vouched())):
            item = (target if held else source).object_store[name]
            stack.append((name, None))
            if isinstance(item, Commit) and kind is Commit:
                stack += [(item.tree, Tree), *((parent, Commit) for parent in item.parents)]
            elif isinstance(item, Tree) and kind is Tree:
                parts = (part for part in item.iteritems() if not S_ISGITLINK(part.mode) and part.sha not in seen)
                stack += [(part.sha, Tree if S_ISDIR(part.mode) else None) for part in parts]
            else:
                raise IncompleteError(f"object {name[:12].decode()} is not a {kind.__name__.lower()}")
    return list(dict.fromkeys(missing))


def is_whole(repo: Repo, commit: ObjectID, tips: list[ObjectID]) -> bool:
    with suppress(IncompleteError):
        return not missing_objects(repo, repo, commit, tips)
    return False


def copy_commit(source: Repo, target: Repo, commit: ObjectID, tips: list[ObjectID]) -> None:
    names = missing_objects(source, target, commit, tips)

    def add_pack() -> None:
        records = generate_unpacked_objects(source.object_store, [(name, None) for name in names], deltify=False)
        target.object_store.add_pack_data(len(names), records)

    if len(names) > _MOST_LOOSE:
        retry_on_stale_lock(add_pack)
    else:
        for name in names:
            _add_loose(target.object_store, source.object_store[name])


def _add_loose(objects: DiskObjectStore, item: ShaFile) -> None:
    """As git does it. dulwich takes a lock for each object, which would make one of two racing pushes fail."""
    name = item.id.decode()
    folder = os.path.join(objects.path, name[:2])
    with suppress(FileExistsError):
        os.mkdir(folder)
        adjust_shared_perm(folder, objects.shared_perm)
    staged = os.path.join(folder, f"tmp_obj_{os.urandom(6).hex()}")
    try:
        disk.write_new(staged, item.as_legacy_object(compression_level=1))
        adjust_shared_perm(staged, objects.shared_perm)
        os.replace(staged, os.path.join(folder, name[2:]))
    finally:
        with suppress(FileNotFoundError):
            os.remove(staged)
