"""Packing the history. Each version of a file is a delta on one whole version, so reading it takes one step."""

import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha1
from stat import S_ISDIR
from typing import BinaryIO

from dulwich.objects import S_ISGITLINK, Blob, Commit, Tag, Tree
from dulwich.pack import REF_DELTA, pack_object_header, write_pack_index

from agent_mem.store import disk
from agent_mem.store.history.deltas import DeltaBase, length_if_start
from agent_mem.store.history.large_blobs import LARGE, blob_pieces, deflated, inflated, length_as_start_of, read_blob
from agent_mem.store.history.objects import object_id
from agent_mem.store.history.repository import History

_MOST_PACKS, _MOST_SMALL_PACKS = 40, 6
# In objects.
_SMALL_PACK = 250
# Indexes over the packs that git may have written, which would name packs that are gone.
_GIT_CACHES = ("pack/multi-pack-index", "info/commit-graph", "info/packs")


def pack_new_objects(history: History) -> None:
    """The caller holds the lock. Small packs are merged once there are several, so the work stays small too."""
    packs = history.objects.packs
    if len(packs) >= _MOST_PACKS:
        repack(history)
        return
    small = [pack for pack in packs if len(pack) < _SMALL_PACK]
    merged = small if len(small) >= _MOST_SMALL_PACKS else []
    loose = _loose_files(history)
    names = {*loose, *(name.decode() for pack in merged for name in pack)}
    stems = [str(pack.data.path).removesuffix(".pack") for pack in merged]
    if names:
        new = _write_pack(history, _with_the_rest(_reachable(history, names.__contains__), names))
        old = (stem + suffix for stem in stems if stem != new for suffix in (".idx", ".rev", ".bitmap", ".pack"))
        _remove(history, [*old, *loose.values()])


def repack(history: History, *, drop_unreachable: bool = False) -> None:
    """Put every object in one pack. The caller holds the lock."""
    folder = history.objects.pack_dir
    os.makedirs(folder, exist_ok=True)
    # An index goes before its pack, or a reader could find one without the other.
    old = [os.path.join(folder, name) for name in sorted(os.listdir(folder), key=lambda name: name[-4:] != ".idx")]
    loose = _loose_files(history)
    others = set() if drop_unreachable else {name.decode() for name in history.objects}
    new = _write_pack(history, _with_the_rest(_reachable(history, lambda name: True), others))
    _remove(history, [*(path for path in old if not path.startswith(new)), *loose.values()])
    if drop_unreachable:
        # With what a killed process left half written.
        for item in os.scandir(history.objects.path):
            if item.name != "pack":
                shutil.rmtree(item.path) if item.is_dir() else os.remove(item.path)
        os.mkdir(os.path.join(history.objects.path, "info"))


def _loose_files(history: History) -> dict[str, str]:
    folders = (item for item in os.scandir(history.objects.path) if len(item.name) == 2)
    return {
        folder.name + item.name: item.path for folder in folders for item in os.scandir(folder) if len(item.name) == 38
    }


def _reachable(history: History, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    """Objects, newest first, each with the path of the file that it is a version of."""
    found: dict[str, str] = {}
    stack = [(name.decode(), "") for name in history.repo.get_refs().values()]
    while stack:
        name, path = stack.pop()
        if name in found or not is_wanted(name):
            continue
        found[name] = path
        item = None if path and not path.endswith("/") else history.objects[object_id(name)]
        if isinstance(item, Commit):
            stack += [(parent.decode(), "") for parent in history.repo.get_parents(item.id, item)]
            stack.append((item.tree.decode(), "/"))
        elif isinstance(item, Tree):
            parts = (part for part in item.iteritems() if not S_ISGITLINK(part.mode))
            stack += [(part.sha.decode(), path + os.fsdecode(part.path) + "/" * S_ISDIR(part.mode)) for part in parts]
        elif isinstance(item, Tag):
            stack.append((item.object[1].decode(), ""))
    return found


def _with_the_rest(paths: dict[str, str], names: set[str]) -> list[tuple[str, str]]:
    return sorted((paths | dict.fromkeys(names - paths.keys(), "")).items(), key=lambda item: item[1])


def _packed(history: History, objects: list[tuple[str, str]]) -> Iterator[tuple[bytes, Iterator[bytes]]]:
    def record(kind: int, on_base: bytes | None, data: bytes) -> Iterator[bytes]:
        yield bytes(pack_object_header(kind, on_base, len(data), history.objects.object_format))
        yield from deflated(data)

    large = {name: file for name, file in _loose_files(history).items() if os.path.getsize(file) >= LARGE}
    base, base_name, base_path, spent = DeltaBase(b""), b"", "", 0
    # The versions that the base starts with. Most are, since entries are appended, and need not be read whole.
    starts: set[bytes] = set()
    for name, path in objects:
        if path != base_path or not path:
            base, starts = DeltaBase(b""), set()
        file = large.get(name, "") if path and not path.endswith("/") else ""
        if file:
            length = length_as_start_of(blob_pieces(file), base.data)
        else:
            length = _packed_as_start_of(history, name, base.data, starts)
        if length:
            starts.add(bytes.fromhex(name))
            yield bytes.fromhex(name), record(REF_DELTA, base_name, base.delta_to_start(length))
            continue
        kind, data = (Blob.type_num, read_blob(file)) if file else history.objects.get_raw(object_id(name))
        if len(data) >= LARGE:
            # Each open pack would keep some 100 MB of the versions that were read from it.
            history.objects.close()
        delta = base.delta_to(data) if base.data and data else data
        # Once the deltas on a version add up to what a whole one takes, start from a new one.
        if spent + len(delta) < len(data):
            spent += len(delta)
            yield bytes.fromhex(name), record(REF_DELTA, base_name, delta)
        else:
            base, base_name, base_path, spent = DeltaBase(data), bytes.fromhex(name), path, 0
            starts = {base_name}
            yield base_name, record(kind, None, data)
        del data, delta


def _packed_as_start_of(history: History, name: str, data: bytes, starts: set[bytes]) -> int:
    """Its length, if a pack shows that `data` starts with it: whole, or as the start of one of `starts`."""
    pack = next((pack for pack in history.objects.packs if object_id(name) in pack), None) if data else None
    if pack is None:
        return 0
    with open(pack.data.path, "rb") as file:
        file.seek(pack.index.object_offset(object_id(name)))
        byte = int.from_bytes(file.read(1))
        kind = byte >> 4 & 7
        # The size goes on while the high bit is set.
        while byte & 0x80:
            byte = int.from_bytes(file.read(1))
        if kind == REF_DELTA and file.read(20) in starts:
            return length_if_start(b"".join(inflated(file)))
        return length_as_start_of(inflated(file), data) if kind == Blob.type_num else 0


def _write_pack(history: History, objects: list[tuple[str, str]]) -> str:
    """Gives its path, without a suffix."""
    staged = history.store.local("new-pack")
    digest, entries = sha1(), []

    def write(file: BinaryIO, data: bytes) -> None:
        digest.update(data)
        file.write(data)

    try:
        with open(staged + ".pack", "wb") as pack, open(staged + ".idx", "wb") as index:
            write(pack, b"PACK\0\0\0\2" + len(objects).to_bytes(4))
            for name, pieces in _packed(history, objects):
                offset, checksum = pack.tell(), 0
                for piece in pieces:
                    checksum = zlib.crc32(piece, checksum)
                    write(pack, piece)
                entries.append((name, offset, checksum))
            pack.write(digest.digest())
            write_pack_index(index, sorted(entries), digest.digest(), version=2)
            for file in (pack, index):
                file.flush()
                os.fsync(file.fileno())
        target = os.path.join(history.objects.pack_dir, f"pack-{digest.hexdigest()}")
        os.makedirs(history.objects.pack_dir, exist_ok=True)
        history.objects.close()
        for suffix in (".pack", ".idx"):
            os.replace(staged + suffix, target + suffix)
    finally:
        _remove(history, [staged + ".pack", staged + ".idx"])
    disk.sync_folder(os.path.dirname(target))
    return target


def _remove(history: History, paths: list[str]) -> None:
    history.objects.close()
    for path in (*paths, *(os.path.join(history.objects.path, name) for name in _GIT_CACHES)):
        with suppress(FileNotFoundError):
            # Windows does not remove a read-only file, and git's objects are.
            os.chmod(path, 0o600)
            os.remove(path)
