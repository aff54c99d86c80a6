"""Cleaning up after a writer that was killed.

The lock's holder keeps a marker file in `.local/`, and removes it when done. If the next holder finds that file, it
cleans up. The marker is never fsynced, since it has to outlive only a process, not the machine.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from agent_mem.errors import AmemError
from agent_mem.store import disk
from agent_mem.store.local_files import APPENDING, JOURNAL, WRITING
from agent_mem.store.store import Store


def was_interrupted(store: Store) -> bool:
    """Whether a writer was killed, or is still at work under the lock."""
    return os.path.exists(store.local(WRITING))


def has_unfinished_change(store: Store) -> bool:
    return os.path.exists(store.local(JOURNAL)) or is_append_unfinished(store)


def is_append_unfinished(store: Store) -> bool:
    return os.path.exists(store.local(APPENDING))


def is_unfinished(store: Store, command: str) -> bool:
    """Whether a command of several steps began and did not end."""
    return os.path.exists(store.local(f"{command}-unfinished"))


def begin(store: Store, command: str) -> None:
    """Records that a command of several steps has begun."""
    store.save_local(f"{command}-unfinished", {})


def end(store: Store, command: str) -> None:
    disk.remove(store.local(f"{command}-unfinished"))


@contextmanager
def writing(store: Store) -> Iterator[None]:
    """Cleans up after the last writer, and keeps the marker for the block. The caller has just taken the lock."""
    if is_append_unfinished(store):
        _drop_torn_append(store)
    if was_interrupted(store):
        _remove_leftovers(store)
    _note(store, b"")
    try:
        yield
    except AmemError:
        disk.discard(store.local(WRITING))
        raise
    disk.discard(store.local(WRITING))


def append(store: Store, path: str, data: bytes) -> None:
    """Appends atomically, even if the process is killed in the middle of the write. The caller holds the lock."""
    target, note = store.absolute(path), store.local(APPENDING)
    disk.write_new(note, b"%d %b\n%b" % (os.path.getsize(target), disk.os_bytes(path), data), durable=False)
    disk.append(target, data)
    disk.discard(note)


def replace_outside(store: Store, path: str, data: bytes) -> None:
    """Replaces a file of the project, and records its path so that a temporary file left by a kill is found."""
    _note(store, json.dumps([store.seal, os.path.realpath(path)]).encode() + b"\n")
    disk.replace_file(path, data)


def _note(store: Store, line: bytes) -> None:
    # A full disk must not stop a command that would free some of it.
    with suppress(OSError), open(store.local(WRITING), "ab") as notes:
        notes.write(line)


def _drop_torn_append(store: Store) -> None:
    """Cuts off a partly written entry at the end of a file. A whole entry stays, and so does a hand edit."""
    heading, _, data = (disk.read_bytes(store.local(APPENDING)) or b"").partition(b"\n")
    size, _, name = heading.partition(b" ")
    with suppress(ValueError, AmemError):
        path = store.checked(disk.os_text(name))
        written = (store.read(path) or b"")[int(size) :]
        if 0 < len(written) < len(data) and data.startswith(written):
            os.truncate(store.absolute(path), int(size))
    disk.discard(store.local(APPENDING))


def _remove_leftovers(store: Store) -> None:
    from glob import escape, glob

    from agent_mem.store.git_dirs import git_dir

    paths = [store.absolute(path) for path in store.litter() if path.endswith(disk.STAGED)]
    for line in (disk.read_bytes(store.local(WRITING)) or b"").splitlines():
        with suppress(ValueError, TypeError):
            seal, path = json.loads(line)
            if seal == store.seal:
                paths += glob(f"{escape(path)}.*{disk.STAGED}")
    if history := git_dir(store):
        # dulwich leaves lock files, which would stop plain git and which `git fsck` reports.
        files = (os.path.join(parent, name) for parent, _, names in os.walk(history) for name in names)
        paths += [file for file in files if file.endswith(".lock")]
    for path in (*paths, store.local(WRITING)):
        disk.discard(path)
