"""Records overlaps: places where a merge kept two versions of a block of prose.

An overlap stays open until either version is edited.
"""

from collections.abc import Callable, Iterable, Iterator
from zlib import crc32

from agent_mem.model.encoding import lenient_text
from agent_mem.model.locations import LOCAL_OVERLAPS, OVERLAPS
from agent_mem.model.markdown.draft import Draft
from agent_mem.model.merge.markdown_merge import Overlap, key_of, pieces_of
from agent_mem.model.paths import is_store_path


def _digest(block: str) -> str:
    # A record holds a hash and not the text, because a purge may have to erase that text.
    return f"{crc32(block.encode()):08x}"


def overlap_records(path: str, overlaps: Iterable[Overlap]) -> set[str]:
    """Returns one record for each overlap: the hashes of its two versions, followed by the path."""
    return {" ".join((*sorted(map(_digest, pair)), path)) for pair in overlaps}


def record_overlaps(draft: Draft, path: str, overlaps: Iterable[Overlap]) -> None:
    """Adds these overlaps to the store's list, and drops the records that are no longer open."""
    lines = {record for record, _, _ in open_overlaps(draft.read)}
    lines |= overlap_records(path, overlaps)
    draft.write(OVERLAPS, "".join(f"{line}\n" for line in sorted(lines)))


def open_overlaps(read: Callable[[str], bytes | None]) -> Iterator[tuple[str, str, int]]:
    """Yields the record, path and line number of each overlap whose two versions are both still in the file."""
    lines_of: dict[str, dict[str, int]] = {}
    records = b"\n".join(read(source) or b"" for source in (OVERLAPS, LOCAL_OVERLAPS))
    for record in dict.fromkeys(lenient_text(records).splitlines()):
        *digests, path = record.split(" ", 2)
        if len(digests) != 2 or not is_store_path(path):
            continue
        if path not in lines_of:
            lines_of[path] = _lines_by_digest(path, lenient_text(read(path)))
        if all(digest in lines_of[path] for digest in digests):
            yield record, path, min(lines_of[path][digest] for digest in digests)


def _lines_by_digest(path: str, text: str) -> dict[str, int]:
    """Maps the hash of each block of prose to the line number at which its text starts."""
    blocks = pieces_of(path, text)
    # The blocks leave out the front matter, so counting starts below it.
    line = text.count("\n") + 1 - sum(block.raw.count("\n") for block in blocks)
    found = {}
    for block in blocks:
        if key := key_of(block):
            leading_space = block.raw[: -len(block.raw.lstrip())]
            found[_digest(key)] = line + leading_space.count("\n")
        line += block.raw.count("\n")
    return found
