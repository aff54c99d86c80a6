"""Blobs of large files, written and read in pieces. dulwich would hold each several times over in memory."""

import os
import zlib
from collections.abc import Iterable, Iterator
from hashlib import sha1
from io import BytesIO
from typing import BinaryIO

from agent_mem.model.limits import KIB, MIB

LARGE = 4 * MIB
_PIECE = 256 * KIB


def write_blob(objects_folder: str, staged: str, data: bytes) -> str:
    """Not compressed: that would take longer than the rest of a commit, and it is soon packed."""
    header, view = b"blob %d\0" % len(data), memoryview(data)
    digest, deflater = sha1(), zlib.compressobj(0)
    with open(staged, "wb") as file:
        for piece in (memoryview(header), *(view[at : at + _PIECE] for at in range(0, len(data), _PIECE))):
            digest.update(piece)
            file.write(deflater.compress(piece))
        file.write(deflater.flush())
        file.flush()
        os.fsync(file.fileno())
    name = digest.hexdigest()
    os.makedirs(os.path.join(objects_folder, name[:2]), exist_ok=True)
    os.replace(staged, os.path.join(objects_folder, name[:2], name[2:]))
    return name


def deflated(data: bytes) -> Iterator[bytes]:
    deflater = zlib.compressobj()
    yield from (deflater.compress(data[at : at + _PIECE]) for at in range(0, len(data), _PIECE))
    yield deflater.flush()


def inflated(file: BinaryIO) -> Iterator[bytes]:
    """The zlib stream that starts where the file stands."""
    inflater = zlib.decompressobj()
    while not inflater.eof:
        if not (piece := file.read(_PIECE)):
            raise zlib.error(f"{os.path.basename(file.name)} is cut short")
        yield inflater.decompress(piece)


def blob_pieces(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        pieces = inflated(file)
        yield next(pieces).partition(b"\0")[2]
        yield from pieces


def has_large(objects_folder: str, name: str) -> bool:
    path = os.path.join(objects_folder, name[:2], name[2:])
    return os.path.isfile(path) and os.path.getsize(path) >= LARGE and sum(map(len, blob_pieces(path))) > 0


def read_blob(path: str) -> bytes:
    # A buffer that grows is copied as it does.
    whole = BytesIO(bytes(os.path.getsize(path)))
    whole.writelines(blob_pieces(path))
    whole.truncate()
    return whole.getvalue()


def length_as_start_of(pieces: Iterable[bytes], data: bytes) -> int:
    """0 unless `data` starts with all of them."""
    length = 0
    for piece in pieces:
        if not data.startswith(piece, length):
            return 0
        length += len(piece)
    return length
