"""The newest commit of the store and what has changed since, known without loading dulwich."""

import os
from typing import NamedTuple

from agent_mem.store import disk
from agent_mem.store.checkout import head_commit
from agent_mem.store.local_files import HEAD, HISTORY
from agent_mem.store.recognition import is_store
from agent_mem.store.store import Store


class Committed(NamedTuple):
    blob: str
    size: int
    # Of the working file when it was last seen to hold this blob.
    signature: str


class Head(NamedTuple):
    commit: str
    commits: int
    subject: str
    time: int
    since_reflection: int
    files: dict[str, Committed]
    # False if amem did not make or fetch this commit here. It may then have come with a cloned or unpacked project.
    is_own: bool = True


NO_HISTORY = Head("", 0, "", 0, 0, {})


def own_git_dir(store: Store) -> str:
    return os.path.join(store.root, ".git")


def tracked_git_dir(store: Store) -> str:
    """In a store that the project tracks, a nested `.git` would be recorded as an empty gitlink."""
    return store.local(HISTORY)


def git_dir(store: Store) -> str:
    """Empty if the store has no history yet."""
    # A link could lead to any repository, the project's own included.
    if os.path.isdir(own_git_dir(store)) and not os.path.islink(own_git_dir(store)):
        return own_git_dir(store)
    return tracked_git_dir(store) if os.path.isdir(tracked_git_dir(store)) else ""


def is_tracked(store: Store) -> bool:
    if folder := git_dir(store):
        return folder == tracked_git_dir(store)
    from agent_mem.store.project_git import in_project_index, visible_to_project

    # git can track a link, but not the files behind it.
    return not os.path.islink(store.root) and (in_project_index(store) or visible_to_project(store))


def read_head(store: Store) -> Head:
    folder = git_dir(store)
    commit = folder and head_commit(folder, folder)
    if not commit:
        return NO_HISTORY
    saved = store.load_sealed(HEAD)
    if saved.get("commit") == commit and saved.keys() | {"is_own"} == set(Head._fields):
        return Head(**saved)._replace(files={path: Committed(*file) for path, file in saved["files"].items()})
    from agent_mem.store.history import History

    with History(store) as history:
        head = history.describe_head()._replace(is_own=False)
    save_head(store, head)
    return head


def is_blank(store: Store) -> bool:
    """No store, or what a clone that was killed leaves of one."""
    return not is_store(store.root) or (not store.scan() and not read_head(store).commit)


def save_head(store: Store, head: Head) -> None:
    store.save_cache(HEAD, head._asdict())


def blob_id(data: bytes | memoryview) -> str:
    from hashlib import sha1

    digest = sha1(b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()


def pending_paths(store: Store, head: Head) -> list[str]:
    """The files that were added, changed or removed since `head`."""
    found = store.scan()
    settled: dict[str, str] = {}

    def differs(path: str) -> bool:
        known, stat = head.files.get(path), found.get(path)
        if not known or not stat or known.size != stat.st_size:
            return True
        if known.signature == disk.signature(stat):
            return False
        signature, is_same = disk.settled_signature(stat), known.blob == blob_id(store.read(path) or b"")
        settled[path] = signature * is_same
        return not is_same

    pending = list(filter(differs, sorted({*found, *head.files})))
    # Files that had to be read to be found unchanged need not be read again.
    seen = {path: file._replace(signature=settled[path]) for path, file in head.files.items() if settled.get(path)}
    if seen:
        save_head(store, head._replace(files=head.files | seen))
    return pending
