"""Reads every version that the files of one folder have had in the store's history."""

from collections.abc import Iterator
from stat import S_ISDIR, S_ISREG
from typing import NamedTuple

from dulwich.objects import Commit, Tree

from agent_mem.store import disk
from agent_mem.store.history.repository import History


class PastVersion(NamedTuple):
    path: str
    data: bytes
    # Whether `init` wrote this version when it created a store.
    is_initial: bool


def past_versions(history: History, folder: str, *, after: str = "") -> Iterator[PastVersion]:
    """Yields the versions of the files under a top-level folder. The search does not go past the commit `after`."""
    commits, visited, read = [history.head()], {"", after}, set[tuple[str, bytes, bool]]()

    def versions_in(tree: Tree, prefix: str, is_initial: bool) -> Iterator[PastVersion]:
        for item in tree.iteritems():
            path = prefix + disk.os_text(item.path)
            if path.partition("/")[0] != folder or (path, item.sha, is_initial) in read:
                continue
            read.add((path, item.sha, is_initial))
            if S_ISDIR(item.mode):
                yield from versions_in(history.load(item.sha.decode(), Tree), f"{path}/", is_initial)
            elif S_ISREG(item.mode):
                yield PastVersion(path, history.blob(item.sha.decode()) or b"", is_initial)

    while commits:
        if (name := commits.pop()) in visited:
            continue
        visited.add(name)
        revision = history.revision(name)
        commits += revision.parents
        is_initial = not revision.parents and revision.trailers.get("operation") == "init"
        yield from versions_in(history.load(history.load(name, Commit).tree.decode(), Tree), "", is_initial)
