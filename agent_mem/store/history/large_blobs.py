"""Writes and reads the loose blobs of large files in pieces.

dulwich holds about three copies of a blob while it writes or reads one. With a notes file of 20 MB, that would
double the memory that a commit takes.
"""

import os
import zlib
from collections.abc import Iterator
from io import BytesIO

from agent_mem.model.limits import KIB, MIB
from agent_mem.store import disk
from agent_mem.store.history.head_cache import blob_id

LARGE = MIB
PIECE = 256 * KIB


def write_blob(objects_folder: str, staged: str, data: bytes) -> str:
    """Stores a loose blob by way of the temporary file `staged`, and returns its id.

    It is not compressed, because that would take longer than the rest of a commit, and it is soon packed.
    """
    name, view, compressor = blob_id(data), memoryview(data), zlib.compressobj(0)
    with open(staged, "wb") as file:
        file.write(compressor.compress(b"blob %d\0" % len(data)))
        for at in range(0, len(data), PIECE):
            file.write(compressor.compress(view[at : at + PIECE]))
        file.write(compressor.flush())
        file.flush()
        os.fsync(file.fileno())
    os.makedirs(os.path.join(objects_folder, name[:2]), exist_ok=True)
    disk.move(staged, os.path.join(objects_folder, name[:2], name[2:]))
    return name


def large_blob_path(objects_folder: str, name: str) -> str:
    """Returns the file of an object that is loose and large, and "" for any other object."""
    path = os.path.join(objects_folder, name[:2], name[2:])
    return path if os.path.isfile(path) and os.path.getsize(path) >= LARGE else ""


def blob_size(path: str) -> int:
    """Returns the size of a loose blob. It reads to the end, so a damaged blob raises `zlib.error`."""
    return sum(map(len, _pieces(path)))


def read_blob(path: str) -> bytes:
    """Returns the content of a loose blob, holding only one copy of it."""
    # The buffer starts at its full size, because growing would copy it.
    buffer = BytesIO(bytes(os.path.getsize(path)))
    buffer.writelines(_pieces(path))
    buffer.truncate()
    return buffer.getvalue()


def _pieces(path: str) -> Iterator[bytes]:
    """Yields the content of a loose blob, without git's header."""
    decompressor = zlib.decompressobj()
    with open(path, "rb") as file:
        yield decompressor.decompress(file.read(PIECE)).partition(b"\0")[2]
        while not decompressor.eof:
            if not (piece := file.read(PIECE)):
                raise zlib.error(f"{os.path.basename(path)} is cut short")
            yield decompressor.decompress(piece)
