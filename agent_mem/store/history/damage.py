"""What `git fsck` would object to in the store's history. Looking changes nothing, and needs no sound repository."""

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
from agent_mem.store.history.objects import close_packs
from agent_mem.store.local_files import HEAD
from agent_mem.store.store import Store

_NAME = re.compile(r"[0-9a-f]{40}")
_PACKED_REFS = re.compile(r"(?:(?:#.*|\^[0-9a-f]{40}|[0-9a-f]{40} refs/\S+)\n)+")
_USUAL_PATH = re.compile(
    r"HEAD|index|config|commondir|packed-refs|refs(/heads(/main|/master)?)?"
    r"|objects(/info/alternates|[/0-9a-f]*|/pack/pack-[0-9a-f]+\.(pack|idx))"
)
FOLDERS = ("objects", "refs")


class Damage(NamedTuple):
    # Paths in the git folder that are corrupt, or needed and missing.
    files: list[str]
    # Objects that a ref reaches and that cannot be read.
    lost: set[str]

    def __bool__(self) -> bool:
        return bool(self.files or self.lost)

    def __str__(self) -> str:
        # A stranger may have chosen the words of any other name.
        names = [path if _USUAL_PATH.fullmatch(path) else "a file of unknown name" for path in self.files[:3]]
        more = f" and {len(self.files) - 3} more" if len(self.files) > 3 else ""
        parts = [f"corrupt or missing: {', '.join(names)}{more}"] if names else []
        if self.lost:
            parts.append(f"objects that cannot be read: {len(self.lost)}")
        return "; ".join(parts)


class Objects:
    """The objects of a git folder, of which any may be unreadable."""

    def __init__(self, folder: str) -> None:
        self.store = DiskObjectStore(os.path.join(folder, "objects"), fsync_object_files=True)
        self._shallow = set(_text(folder, "shallow").split())
        self._links: dict[str, list[str] | None] = {}

    def close(self) -> None:
        close_packs(self.store)

    def read(self, name: str) -> ShaFile | None:
        try:
            item = ShaFile.from_raw_string(*self.store.get_raw(ObjectID(name.encode())))
        except (FileNotFoundError, NotADirectoryError):
            return None
        # A refusal by the machine says nothing of the object.
        except (OSError, MemoryError):
            raise
        # Corrupt bytes can make dulwich raise nearly anything.
        except Exception:
            return None
        return item if item.id.decode() == name else None

    def links(self, name: str) -> list[str] | None:
        """What it names: for a commit, its tree and then its parents. None if it cannot be read."""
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

    def reached(self, *tips: str) -> set[str]:
        seen, stack = set(tips), list(tips)
        while stack:
            new = set(self.links(stack.pop()) or ()) - seen
            seen |= new
            stack += new
        return seen

    def broken(self, *tips: str) -> set[str]:
        """Those that `tips` reach which are unreadable, or lead to one that is."""
        reached = self.reached(*tips)
        named_by: dict[str, list[str]] = {}
        for name in reached:
            for link in self.links(name) or ():
                named_by.setdefault(link, []).append(name)
        stack = [name for name in reached if self.links(name) is None]
        found = set(stack)
        while stack:
            new = set(named_by.get(stack.pop(), ())) - found
            found |= new
            stack += new
        return found


def find_damage(store: Store) -> Damage:
    folder = git_dir(store)
    if folder and (escapes := find_escapes(folder)):
        return Damage(escapes, set())
    # Another hash or ref format would look corrupt.
    if not folder or re.search(r"(?i)objectformat *= *sha256|refstorage *= *reftable", _text(folder, "config")):
        return Damage([], set())
    refs = read_refs(folder)
    files = [name for name in FOLDERS if not os.path.isdir(os.path.join(folder, name))]
    files += [ref for ref, name in refs.items() if not name]
    files += [*_corrupt_tables(folder), *_corrupt_objects(folder)]
    with closing(Objects(folder)) as objects:
        branch = "HEAD" if "HEAD" in refs else head_ref(folder)
        if branch not in refs and objects.read(last_known_commit(store)):
            files.append(branch)
        if refs.get(branch) and not os.path.exists(os.path.join(folder, "index")):
            files.append("index")
        lost = {name for name in objects.reached(*filter(None, refs.values())) if objects.links(name) is None}
    # Packing that was cut short leaves a pack with no index, whose objects are all elsewhere too.
    spare = [path for path in files if path.endswith(".idx") and not os.path.exists(os.path.join(folder, path))]
    return Damage([path for path in files if lost or path not in spare], lost)


def last_known_commit(store: Store) -> str:
    return object_name(store.load_local(HEAD).get("commit"))


def read_refs(folder: str) -> dict[str, str]:
    """Each ref that is not symbolic, with its object. That is empty for a corrupt one."""
    lines = (line.partition(" ") for line in _text(folder, "packed-refs").splitlines())
    refs = {ref: name for name, _, ref in lines if _NAME.fullmatch(name) and is_ref_name(ref)}
    for path in ("HEAD", *_files_under(folder, "refs")):
        text = _text(folder, path).strip()
        if not path.endswith((".lock", ".amem-tmp")) and not (text[:5] == "ref: " and is_ref_name(text[5:])):
            refs[path] = text if _NAME.fullmatch(text) and text.strip("0") else ""
    return refs


def _corrupt_tables(folder: str) -> Iterator[str]:
    # git takes an empty one, but dulwich does not.
    if os.path.exists(os.path.join(folder, "packed-refs")) and not _PACKED_REFS.fullmatch(_text(folder, "packed-refs")):
        yield "packed-refs"
    index = disk.read_bytes(os.path.join(folder, "index"))
    # With `index.skipHash`, git writes zeros for the checksum.
    if index is not None and not (index[:4] == b"DIRC" and index[-20:] in (sha1(index[:-20]).digest(), bytes(20))):
        yield "index"
    try:
        with suppress(FileNotFoundError):
            ConfigFile.from_path(os.path.join(folder, "config"))
        is_sound = "\0" not in _text(folder, "config")
    except ValueError:
        is_sound = False
    if not is_sound:
        yield "config"


def _corrupt_objects(folder: str) -> Iterator[str]:
    for path in _files_under(folder, "objects"):
        data, name = b"", path.removeprefix("objects/").replace("/", "")
        if _NAME.fullmatch(name):
            with suppress(zlib.error):
                data = zlib.decompress(disk.read_bytes(os.path.join(folder, path)) or b"")
            if sha1(data).hexdigest() != name:
                yield path
        elif path.startswith("objects/pack/") and path.endswith(".pack"):
            index = path.removesuffix(".pack") + ".idx"
            yield from (file for file in (path, index) if not _has_its_checksum(os.path.join(folder, file)))


def _has_its_checksum(path: str) -> bool:
    data = memoryview(disk.read_bytes(path) or b"")
    return sha1(data[:-20]).digest() == data[-20:]


def _files_under(folder: str, top: str) -> Iterator[str]:
    for parent, _, names in os.walk(os.path.join(folder, top)):
        yield from (os.path.relpath(os.path.join(parent, name), folder).replace(os.sep, "/") for name in names)


def _text(folder: str, path: str) -> str:
    return lenient_text(disk.read_bytes(os.path.join(folder, path)))
