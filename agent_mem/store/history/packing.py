"""Packs the history's objects. dulwich writes the pack, and this module chooses the deltas.

Each delta is based on a whole version of the same file, so reading any version takes one step. Objects are streamed
file by file, so only a few versions of one file are in memory at a time.
"""

import os
from collections.abc import Callable, Iterator
from stat import S_ISDIR
from typing import cast

from dulwich.objects import S_ISGITLINK, Blob, Commit, Tag, Tree
from dulwich.pack import DELTA_TYPES, REF_DELTA, UnpackedObject, write_pack_data, write_pack_index

from agent_mem.store import disk
from agent_mem.store.history.deltas import DeltaBase, read_varint, target_size
from agent_mem.store.history.head_cache import blob_id
from agent_mem.store.history.large_blobs import PIECE, blob_size, large_blob_path, read_blob
from agent_mem.store.history.objects import PackMemory, object_id
from agent_mem.store.history.repository import History

_MAX_PACKS, _MAX_SMALL_PACKS = 40, 6
# A pack with fewer objects than this counts as small.
_SMALL_PACK_OBJECTS = 250
# git may have written these indexes over the packs. They would refer to the packs that we remove.
_GIT_CACHES = ("pack/multi-pack-index", "info/commit-graph", "info/packs")


def pack_new_objects(history: History) -> None:
    """Packs the loose objects, along with the small packs once there are several. The caller holds the lock."""
    packs = history.objects.packs
    if len(packs) >= _MAX_PACKS:
        repack(history)
        return
    small = [pack for pack in packs if len(pack) < _SMALL_PACK_OBJECTS]
    merged = small if len(small) >= _MAX_SMALL_PACKS else []
    loose = _loose_files(history)
    names = {*loose, *(name.decode() for pack in merged for name in pack)}
    stems = [str(pack.data.path).removesuffix(".pack") for pack in merged]
    if names:
        new = _write_pack(history, _grouped_by_path(_reachable(history, names.__contains__), names))
        old = (stem + suffix for stem in stems if stem != new for suffix in (".idx", ".rev", ".bitmap", ".pack"))
        _remove(history, [*old, *loose.values()])


def repack(history: History, *, drop_unreachable: bool = False) -> None:
    """Puts every object in one pack. The caller holds the lock."""
    folder = history.objects.pack_dir
    os.makedirs(folder, exist_ok=True)
    # Indexes are removed first, so that a reader never finds an index whose pack is gone.
    old = [os.path.join(folder, name) for name in sorted(os.listdir(folder), key=lambda name: name[-4:] != ".idx")]
    loose = _loose_files(history)
    others = set() if drop_unreachable else {name.decode() for name in history.objects}
    new = _write_pack(history, _grouped_by_path(_reachable(history, lambda name: True), others))
    _remove(history, [*(path for path in old if not path.startswith(new)), *loose.values()])
    if drop_unreachable:
        # This also removes any object that a killed process left half written.
        for item in os.scandir(history.objects.path):
            if not item.is_dir():
                disk.remove(item.path)
            elif item.name != "pack":
                disk.remove_folder(item.path)
        os.mkdir(os.path.join(history.objects.path, "info"))


def _loose_files(history: History) -> dict[str, str]:
    """Returns the file of each loose object, by the object's id."""
    folders = (item for item in os.scandir(history.objects.path) if len(item.name) == 2)
    return {
        folder.name + item.name: item.path for folder in folders for item in os.scandir(folder) if len(item.name) == 38
    }


def _reachable(history: History, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    """Returns the path of each wanted object that the refs reach, newest object first.

    A tree's path ends in "/". Commits and tags have the path "". The walk stops at objects that are not wanted.
    """
    found: dict[str, str] = {}
    stack = [(name.decode(), "") for name in history.repo.get_refs().values()]
    while stack:
        name, path = stack.pop()
        if name in found or not is_wanted(name):
            continue
        found[name] = path
        item = None if _is_file(path) else history.objects[object_id(name)]
        if isinstance(item, Commit):
            stack += [(parent.decode(), "") for parent in history.repo.get_parents(item.id, item)]
            stack.append((item.tree.decode(), "/"))
        elif isinstance(item, Tree):
            for child in item.iteritems():
                if not S_ISGITLINK(child.mode):
                    ending = "/" if S_ISDIR(child.mode) else ""
                    stack.append((child.sha.decode(), path + disk.os_text(child.path) + ending))
        elif isinstance(item, Tag):
            stack.append((item.object[1].decode(), ""))
    return found


def _is_file(path: str) -> bool:
    return bool(path) and not path.endswith("/")


def _grouped_by_path(paths: dict[str, str], others: set[str]) -> list[tuple[str, str]]:
    """Returns (id, path) pairs with the versions of each file together. `others` adds objects with no known path."""
    return sorted((paths | dict.fromkeys(others - paths.keys(), "")).items(), key=lambda item: item[1])


def _records(history: History, objects: list[tuple[str, str]]) -> Iterator[UnpackedObject]:
    """Yields each object for dulwich to write, either whole or as a delta on a newer version of the same path."""
    base, base_id, base_path = DeltaBase(b""), b"", ""
    delta_bytes, memory = 0, PackMemory(history.objects)
    for name, path in objects:
        raw_id = bytes.fromhex(name)
        if path != base_path or not path:
            base = DeltaBase(b"")
        large_file = large_blob_path(os.fspath(history.objects.path), name) if _is_file(path) else ""
        if base.data and _is_file(path):
            # Entries are appended, so most versions are a prefix of the base. A hash shows that without loading them.
            size = blob_size(large_file) if large_file else _packed_size(history, name)
            if size and blob_id(memoryview(base.data)[:size]) == name:
                delta = base.delta_to_prefix(size)
                yield UnpackedObject(REF_DELTA, sha=raw_id, delta_base=base_id, decomp_chunks=[delta])
                continue
        kind, data = (Blob.type_num, read_blob(large_file)) if large_file else history.objects.get_raw(object_id(name))
        memory.count(len(data))
        delta = base.delta_to(data) if base.data and data else data
        # Once the deltas on a base add up to the size of a whole version, this version becomes the next base.
        if delta_bytes + len(delta) < len(data):
            delta_bytes += len(delta)
            yield UnpackedObject(REF_DELTA, sha=raw_id, delta_base=base_id, decomp_chunks=[delta])
        else:
            base, base_id, base_path, delta_bytes = DeltaBase(data), raw_id, path, 0
            yield UnpackedObject(kind, sha=raw_id, decomp_chunks=_as_views(data))
        del data, delta


def _as_views(data: bytes) -> list[bytes]:
    """Splits `data` without copying it. dulwich compresses chunk by chunk, so it never holds the whole result."""
    view = memoryview(data)
    return cast("list[bytes]", [view[at : at + PIECE] for at in range(0, len(data), PIECE)])


def _packed_size(history: History, name: str) -> int:
    """Returns the size of a packed object, or 0 if no pack has it. dulwich would load the object to find that out."""
    pack = next((pack for pack in history.objects.packs if object_id(name) in pack), None)
    if pack is None:
        return 0
    offset = pack.index.object_offset(object_id(name))
    with open(pack.data.path, "rb") as file:
        file.seek(offset)
        header, _ = read_varint(file.read(10))
    # Bits 4 to 6 of the header are the type, and the bits around them are the size.
    if header >> 4 & 7 in DELTA_TYPES:
        return target_size(b"".join(pack.data.get_unpacked_object_at(offset).decomp_chunks))
    return header >> 7 << 4 | header & 15


def _write_pack(history: History, objects: list[tuple[str, str]]) -> str:
    """Writes a pack and its index under temporary names, moves them into place, and returns the path less suffix."""
    staged = history.store.local("new-pack")
    try:
        with open(staged + ".pack", "wb") as pack, open(staged + ".idx", "wb") as index:
            entries, checksum = write_pack_data(
                pack.write, _records(history, objects), history.objects.object_format, num_records=len(objects)
            )
            rows = sorted((raw_id, offset, crc) for raw_id, (offset, crc) in entries.items())
            write_pack_index(index, rows, checksum, version=2)
            for file in (pack, index):
                file.flush()
                os.fsync(file.fileno())
        target = os.path.join(history.objects.pack_dir, f"pack-{checksum.hex()}")
        os.makedirs(history.objects.pack_dir, exist_ok=True)
        history.objects.close()
        for suffix in (".pack", ".idx"):
            disk.move(staged + suffix, target + suffix)
    finally:
        _remove(history, [staged + ".pack", staged + ".idx"])
    disk.sync_folder(os.path.dirname(target))
    return target


def _remove(history: History, paths: list[str]) -> None:
    """Closes the packs, then removes these files and git's indexes over the packs."""
    history.objects.close()
    for path in (*paths, *(os.path.join(history.objects.path, name) for name in _GIT_CACHES)):
        disk.remove(path)
