"""Whether the store's history was made in its present place, or came with a copy."""

import os
from contextlib import suppress

from agent_mem.store.git_dirs import git_dir
from agent_mem.store.project.git_index import git_tracks
from agent_mem.store.store import Store

# This folder marks a copied history, which later commits would make look as if it had been made here.
_COPY_MARK = "amem-copy"


def mark_as_copy(store: Store) -> None:
    if history := git_dir(store):
        with suppress(FileExistsError):
            os.mkdir(os.path.join(history, _COPY_MARK))


def was_written_here(store: Store) -> bool:
    """Whether the history's git index has the inode and change time of a file, which no copy can reproduce."""
    history = git_dir(store)
    if os.path.lexists(os.path.join(history, _COPY_MARK)) or git_tracks(history):
        return False
    from dulwich.index import Index, IndexEntry

    # A damaged index can make dulwich raise nearly anything.
    with suppress(Exception):
        recorded = dict(Index(os.path.join(history, "index")).items())
        for path, stat in store.scan().items():
            entry = recorded.get(os.fsencode(path))
            here = (stat.st_ino & 0xFFFFFFFF, divmod(stat.st_ctime_ns, 10**9))
            if isinstance(entry, IndexEntry) and (entry.ino, entry.ctime) == here:
                return True
    return False
