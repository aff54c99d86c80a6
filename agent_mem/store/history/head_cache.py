"""The cached description of the newest commit, and which files differ from it. It needs no dulwich."""

from typing import NamedTuple

from agent_mem.store import disk
from agent_mem.store.local_files import HEAD
from agent_mem.store.store import Store


class Committed(NamedTuple):
    blob: str
    size: int
    # The signature that the file on disk had when it was last seen to hold this blob.
    signature: str


class Head(NamedTuple):
    commit: str
    commits: int
    subject: str
    time: int
    files: dict[str, Committed]
    # False if amem did not make or fetch this commit here. It may then have come with a cloned or unpacked project.
    is_own: bool = True


NO_HISTORY = Head("", 0, "", 0, {})


def cached_head(store: Store, commit: str) -> Head | None:
    # The cache of release 1.0 has one field more, and lacks `is_own`.
    saved = {name: value for name, value in store.load_sealed(HEAD).items() if name in Head._fields}
    if saved.get("commit") != commit or {*saved, "is_own"} != set(Head._fields):
        return None
    return Head(**saved)._replace(files={path: Committed(*file) for path, file in saved["files"].items()})


def save_head(store: Store, head: Head) -> None:
    store.save_cache(HEAD, head._asdict())


def blob_id(data: bytes | memoryview) -> str:
    from hashlib import sha1

    digest = sha1(b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()


def pending_paths(store: Store, head: Head) -> list[str]:
    """Returns the files that were added, changed or removed since `head`."""
    found = store.scan()
    signatures: dict[str, str] = {}

    def differs(path: str) -> bool:
        known, stat = head.files.get(path), found.get(path)
        if not known or not stat or known.size != stat.st_size:
            return True
        if known.signature == disk.signature(stat):
            return False
        signature, is_same = disk.settled_signature(stat), known.blob == blob_id(store.read(path) or b"")
        signatures[path] = signature if is_same else ""
        return not is_same

    pending = list(filter(differs, sorted({*found, *head.files})))
    # Saving their signatures spares the next call from reading these unchanged files again.
    seen = {
        path: file._replace(signature=signatures[path]) for path, file in head.files.items() if signatures.get(path)
    }
    if seen:
        save_head(store, head._replace(files=head.files | seen))
    return pending
