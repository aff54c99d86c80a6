"""Finds the commits that changed the files of one top-level folder."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from dulwich.objects import Commit, Tree

from agent_mem.store.history.repository import History, Revision


class FileChange(NamedTuple):
    revision: Revision
    path: str
    # None means that there was no such file.
    before: bytes | None
    after: bytes | None


def folder_changes(history: History, folder: str) -> Iterator[FileChange]:
    """Yields each change, oldest first. Merge commits are skipped, because they repeat their parents' changes."""

    @cache
    def folder_id(commit: str) -> bytes:
        tree, name = history.load(history.load(commit, Commit).tree.decode(), Tree), folder.encode()
        return tree[name][1] if name in tree else b""

    for revision in reversed(history.ancestry(history.head())):
        # Comparing the folder's id first spares most commits a comparison of their whole trees.
        earlier = [folder_id(parent) for parent in revision.parents] or [b""]
        if len(earlier) > 1 or earlier[0] == folder_id(revision.commit):
            continue
        for path, blobs in history.changes(revision).items():
            if path.startswith(f"{folder}/"):
                yield FileChange(revision, path, *map(history.blob, blobs))
