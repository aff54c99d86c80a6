"""Finds the damage that `git fsck` would report. It changes nothing, and works on a repository that cannot open."""

import os
import re
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from hashlib import sha1
from typing import NamedTuple

from dulwich.config import ConfigFile
from dulwich.object_store import DiskObjectStore
from dulwich.objects import S_ISGITLINK, Commit, ObjectID, ShaFile, Tag, Tree

from agent_mem.model.encoding import lenient_text
from agent_mem.store import disk
from agent_mem.store.checkout import head_ref, is_ref_name, object_name
from agent_mem.store.git_dirs import git_dir
from agent_mem.store.history.escapes import find_escapes
from agent_mem.store.history.large_blobs import PIECE
from agent_mem.store.history.objects import PackMemory, close_packs
from agent_mem.store.local_files import HEAD
from agent_mem.store.store import Store

_OBJECT_ID = re.compile(r"[0-9a-f]{40}")
_PACKED_REFS = re.compile(r"(?:(?:#.*|\^[0-9a-f]{40}|[0-9a-f]{40} refs/\S+)\n)+")
_STANDARD_PATH = re.compile(
    r"HEAD|index|config|commondir|packed-refs|refs(/heads(/main|/master)?)?"
    r"|objects(/info/alternates|[/0-9a-f]*|/pack/pack-[0-9a-f]+\.(pack|idx))"
)
REQUIRED_FOLDERS = ("objects", "refs")


class Damage(NamedTuple):
    # These paths in the git folder are corrupt, or are required and missing.
    files: list[str]
    # These objects are reachable from a ref, but cannot be read.
    lost: set[str]

    def __bool__(self) -> bool:
        return bool(self.files or self.lost)

    def __str__(self) -> str:
        # Only standard names are shown, because an attacker could have put any text in another file name.
        names = [path if _STANDARD_PATH.fullmatch(path) else "a file of unknown name" for path in self.files[:3]]
        more = f" and {len(self.files) - 3} more" if len(self.files) > 3 else ""
        parts = [f"corrupt or missing: {', '.join(names)}{more}"] if names else []
        if self.lost:
            parts.append(f"objects that cannot be read: {len(self.lost)}")
        return "; ".join(parts)


class ObjectReader:
    """Reads the objects of a git folder, any of which may be missing or corrupt."""

    def __init__(self, folder: str) -> None:
        self.store = DiskObjectStore(os.path.join(folder, "objects"), fsync_object_files=True)
        self._shallow = set(_text(folder, "shallow").split())
        self._memory = PackMemory(self.store)
        self._links: dict[str, list[str] | None] = {}

    def close(self) -> None:
        close_packs(self.store)

    def read(self, name: str) -> ShaFile | None:
        """Returns an object, or None if it is missing or corrupt."""
        try:
            item = ShaFile.from_raw_string(*self.store.get_raw(ObjectID(name.encode())))
        except (FileNotFoundError, NotADirectoryError):
            return None
        # An I/O error or a lack of memory does not mean that the object is corrupt.
        except (OSError, MemoryError):
            raise
        # Corrupt bytes can make dulwich raise nearly anything.
        except Exception:
            return None
        self._memory.count(item.raw_length())
        return item if item.id.decode() == name else None

    def links(self, name: str) -> list[str] | None:
        """Returns the ids that an object refers to, or None if it is unreadable. A commit's tree comes first."""
        if name not in self._links:
            item, found = self.read(name), []
            if isinstance(item, Commit):
                found = [item.tree, *([] if name in self._shallow else item.parents)]
            elif isinstance(item, Tree):
                found = [part.sha for part in item.iteritems() if not S_ISGITLINK(part.mode)]
            elif isinstance(item, Tag):
                found = [item.object[1]]
            self._links[name] = None if item is None else [link.decode() for link in found]
        return self._links[name]

    def reachable(self, *tips: str) -> set[str]:
        """Returns `tips` and every object that they refer to, directly or indirectly."""
        seen, stack = set(tips), list(tips)
        while stack:
            new = set(self.links(stack.pop()) or ()) - seen
            seen |= new
            stack += new
        return seen

    def broken(self, *tips: str) -> set[str]:
        """Returns the objects reachable from `tips` that are unreadable, or that lead to an unreadable one."""
        reachable = self.reachable(*tips)
        referrers: dict[str, list[str]] = {}
        for name in reachable:
            for link in self.links(name) or ():
                referrers.setdefault(link, []).append(name)
        stack = [name for name in reachable if self.links(name) is None]
        found = set(stack)
        while stack:
            new = set(referrers.get(stack.pop(), ())) - found
            found |= new
            stack += new
        return found


def find_damage(store: Store) -> Damage:
    """Checks every file and object of the history. The result is false if there is no damage."""
    folder = git_dir(store)
    if folder and (escapes := find_escapes(folder)):
        return Damage(escapes, set())
    # A repository with another hash or ref format is skipped, because it would look corrupt.
    if not folder or re.search(r"(?i)objectformat *= *sha256|refstorage *= *reftable", _text(folder, "config")):
        return Damage([], set())
    refs = read_refs(folder)
    files = [name for name in REQUIRED_FOLDERS if not os.path.isdir(os.path.join(folder, name))]
    files += [ref for ref, name in refs.items() if not name]
    files += [*_corrupt_metadata(folder), *_corrupt_objects(folder)]
    with closing(ObjectReader(folder)) as objects:
        branch = "HEAD" if "HEAD" in refs else head_ref(folder)
        if branch not in refs and objects.read(last_known_commit(store)):
            files.append(branch)
        if refs.get(branch) and not os.path.exists(os.path.join(folder, "index")):
            files.append("index")
        lost = {name for name in objects.reachable(*filter(None, refs.values())) if objects.links(name) is None}
    # Interrupted packing can leave a pack with no index. That is harmless as long as no object is lost.
    missing_indexes = [
        path for path in files if path.endswith(".idx") and not os.path.exists(os.path.join(folder, path))
    ]
    return Damage([path for path in files if lost or path not in missing_indexes], lost)


def last_known_commit(store: Store) -> str:
    """Returns the commit that the cache in `.local/` records as the newest, or "" if it has none."""
    return object_name(store.load_local(HEAD).get("commit"))


def read_refs(folder: str) -> dict[str, str]:
    """Returns the object id of each ref that is not symbolic. A corrupt ref has the id ""."""
    lines = (line.partition(" ") for line in _text(folder, "packed-refs").splitlines())
    refs = {ref: name for name, _, ref in lines if _OBJECT_ID.fullmatch(name) and is_ref_name(ref)}
    for path in ("HEAD", *_files_under(folder, "refs")):
        text = _text(folder, path).strip()
        if not path.endswith((".lock", ".amem-tmp")) and not (text[:5] == "ref: " and is_ref_name(text[5:])):
            refs[path] = text if _OBJECT_ID.fullmatch(text) and text.strip("0") else ""
    return refs


def _corrupt_metadata(folder: str) -> Iterator[str]:
    """Yields whichever of `packed-refs`, `index` and `config` are corrupt."""
    # git accepts an empty `packed-refs`, but dulwich does not.
    if os.path.exists(os.path.join(folder, "packed-refs")) and not _PACKED_REFS.fullmatch(_text(folder, "packed-refs")):
        yield "packed-refs"
    index = disk.read_bytes(os.path.join(folder, "index"))
    # With `index.skipHash`, git writes zeros for the checksum.
    if index is not None and not (index[:4] == b"DIRC" and index[-20:] in (sha1(index[:-20]).digest(), bytes(20))):
        yield "index"
    try:
        with suppress(FileNotFoundError):
            ConfigFile.from_path(os.path.join(folder, "config"))
        is_valid = "\0" not in _text(folder, "config")
    except ValueError:
        is_valid = False
    if not is_valid:
        yield "config"


def _corrupt_objects(folder: str) -> Iterator[str]:
    """Yields the paths of the loose objects, packs and pack indexes whose checksums are wrong."""
    for path in _files_under(folder, "objects"):
        data, name = b"", path.removeprefix("objects/").replace("/", "")
        if _OBJECT_ID.fullmatch(name):
            with suppress(zlib.error):
                data = zlib.decompress(disk.read_bytes(os.path.join(folder, path)) or b"")
            if sha1(data).hexdigest() != name:
                yield path
        elif path.startswith("objects/pack/") and path.endswith(".pack"):
            index = path.removesuffix(".pack") + ".idx"
            yield from (file for file in (path, index) if not _has_valid_checksum(os.path.join(folder, file)))


def _has_valid_checksum(path: str) -> bool:
    with suppress(FileNotFoundError, IsADirectoryError), open(path, "rb") as file:
        digest, end = sha1(), os.path.getsize(path) - 20
        while (left := end - file.tell()) > 0:
            digest.update(file.read(min(left, PIECE)))
        return digest.digest() == file.read()
    return False


def _files_under(folder: str, top: str) -> Iterator[str]:
    for parent, _, names in os.walk(os.path.join(folder, top)):
        yield from (os.path.relpath(os.path.join(parent, name), folder).replace(os.sep, "/") for name in names)


def _text(folder: str, path: str) -> str:
    return lenient_text(disk.read_bytes(os.path.join(folder, path)))
