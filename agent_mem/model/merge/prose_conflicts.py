"""The record of places where a merge kept two versions of a block. One lasts until either version is edited."""

from collections.abc import Callable, Iterable, Iterator
from zlib import crc32

from agent_mem.model.encoding import lenient_text
from agent_mem.model.locations import LOCAL_OVERLAPS, OVERLAPS
from agent_mem.model.markdown.draft import Draft
from agent_mem.model.merge.markdown_merge import Overlap, key_of, pieces_of
from agent_mem.model.paths import is_store_path


def _digest(block: str) -> str:
    # Not the text itself, which a purge may have to erase.
    return f"{crc32(block.encode()):08x}"


def overlap_records(path: str, overlaps: Iterable[Overlap]) -> set[str]:
    return {" ".join((*sorted(map(_digest, pair)), path)) for pair in overlaps}


def record_overlaps(draft: Draft, path: str, overlaps: Iterable[Overlap]) -> None:
    lines = {record for record, _, _ in open_overlaps(draft.read)}
    lines |= overlap_records(path, overlaps)
    draft.write(OVERLAPS, "".join(f"{line}\n" for line in sorted(lines)))


def open_overlaps(read: Callable[[str], bytes | None]) -> Iterator[tuple[str, str, int]]:
    """Each record that still holds, with its file and line."""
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
    blocks = pieces_of(path, text)
    line, found = text.count("\n") + 1 - sum(block.raw.count("\n") for block in blocks), {}
    for block in blocks:
        if key := key_of(block):
            found[_digest(key)] = line + block.raw[: -len(block.raw.lstrip())].count("\n")
        line += block.raw.count("\n")
    return found
