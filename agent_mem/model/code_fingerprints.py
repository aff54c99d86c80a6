"""Finds cited code again after it has moved or changed, using short hashes that do not reveal its text.

Blank lines and spacing are ignored throughout. An "index" counts the non-blank lines of a file, and a "line number" is
the one that an editor shows.
"""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

from agent_mem.model.ids import base36

# The hash of one line is written as this many base-36 digits.
_HASH_DIGITS = 4
_HASH_MODULUS: int = 36**_HASH_DIGITS
# This takes the place of a line's hash before the first line and after the last. No real line hashes to it.
_FILE_EDGE = 0
_MAX_ANCHORS = 5
_MAX_FILE_SAMPLES = 2
_MAX_COPIES = 20
# Shorter lines, such as `else:` or `});`, turn up everywhere.
_MIN_DISTINCTIVE_LENGTH = 8


class Fingerprint(NamedTuple):
    """What is stored about a cited file or range of lines. Sizes and gaps count only non-blank lines."""

    digest: int
    size: int = 0
    # The hashes of some cited lines that were unique in the file. If any remains, the code was edited, not deleted.
    anchors: tuple[int, ...] = ()
    # The remaining fields are set only for a range of lines. The sum of its line hashes lets one pass find the range.
    total: int = 0
    # The hash of what its first line declares, such as `def berth` or `PORT`.
    name: int = 0
    # The nearest unique line on each side, and the distance to it. They distinguish the range from an identical one.
    above: int = _FILE_EDGE
    gap_above: int = 0
    below: int = _FILE_EDGE
    gap_below: int = 0
    # How many times the range occurred in the file.
    copies: int = 0
    # The hashes of other lines of the file, which identify the file after a rename.
    file_samples: tuple[int, ...] = ()


class Finding(NamedTuple):
    """What became of cited code ("fresh", "changed" or "missing"), and its present line numbers."""

    status: str
    first: int = 0
    last: int = 0


MISSING = Finding("missing")


def write_fingerprint(fingerprint: Fingerprint) -> str:
    """Serialises a fingerprint as base-36 fields joined by dots. A field that is 0 is left empty."""
    fields = (
        "".join(base36(line_hash).zfill(_HASH_DIGITS) for line_hash in value)
        if isinstance(value, tuple)
        else base36(value)
        for value in fingerprint
    )
    return ".".join("" if field == "0" else field for field in fields).rstrip(".")


def read_fingerprint(text: str) -> Fingerprint | None:
    """Parses the output of `write_fingerprint`. Returns None if the text is malformed."""
    if not re.fullmatch(r"[0-9a-z]{0,24}(\.[0-9a-z]{0,24}){0,10}", text):
        return None
    fields = dict(zip(Fingerprint._fields, text.split("."), strict=False))
    anchors, file_samples = (
        tuple(int(run[at : at + _HASH_DIGITS], 36) for at in range(0, len(run), _HASH_DIGITS))
        for run in (fields.pop("anchors", ""), fields.pop("file_samples", ""))
    )
    numbers = {name: int(value or "0", 36) for name, value in fields.items()}
    return Fingerprint(anchors=anchors, file_samples=file_samples, **numbers)


def _line_hash(line: bytes) -> int:
    return crc32(line) % (_HASH_MODULUS - 1) + 1


class Source:
    """The non-blank lines of a file, with spacing normalised. `lines` has an empty sentinel at each end."""

    def __init__(self, data: bytes) -> None:
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            data = data.decode("utf-16", errors="replace").encode()
        all_lines = [b" ".join(line.split()) for line in data.removeprefix(b"\xef\xbb\xbf").splitlines()]
        self.line_count = len(all_lines)
        self.lines = [b"", *filter(None, all_lines), b""]
        self.numbers = [0, *(number for number, line in enumerate(all_lines, 1) if line), len(all_lines) + 1]
        self.end = len(self.lines) - 1
        self.hashes = [_FILE_EDGE, *map(_line_hash, self.lines[1:-1]), _FILE_EDGE]

    @cached_property
    def hash_set(self) -> frozenset[int]:
        return frozenset(self.hashes[1:-1])

    @cached_property
    def indexes_by_hash(self) -> dict[int, list[int]]:
        indexes: dict[int, list[int]] = {}
        for index in range(1, self.end):
            indexes.setdefault(self.hashes[index], []).append(index)
        return indexes

    @cached_property
    def names(self) -> list[int]:
        """Returns, for each line, the hash of its text before any of `(=:{`, or 0 if there is no such text."""
        before_punctuation = re.compile(rb"[^(=:{]*").match
        names = (found[0].strip() if (found := before_punctuation(line)) else b"" for line in self.lines)
        return [_line_hash(name) if name else 0 for name in names]

    @cached_property
    def whole_digest(self) -> int:
        return self.digest(range(1, self.end))

    @cached_property
    def _prefix_sums(self) -> list[int]:
        return [0, *accumulate(self.hashes)]

    def span(self, first: int, last: int) -> range:
        """Returns the indexes of the lines from line number `first` to `last`."""
        return range(bisect_left(self.numbers, first), bisect_right(self.numbers, last))

    def digest(self, span: range) -> int:
        """Returns a hash of the lines in `span`.

        A CRC is enough to detect accidental changes, and importing hashlib would add 5% to a hook's run time.
        """
        return crc32(b"\n".join(self.lines[span.start : span.stop]))

    def total(self, span: range) -> int:
        """Returns the sum of the line hashes in `span`."""
        return (self._prefix_sums[span.stop] - self._prefix_sums[span.start]) % _HASH_MODULUS

    def copies(self, cited: Fingerprint, near: int) -> list[range]:
        """Returns the spans where the cited lines occur unchanged, nearest to line number `near` first."""
        sums, size = self._prefix_sums, cited.size
        starts = [
            at for at in range(1, self.end - size + 1) if (sums[at + size] - sums[at]) % _HASH_MODULUS == cited.total
        ]
        starts.sort(key=lambda start: abs(self.numbers[start] - near))
        spans = (range(start, start + size) for start in starts[:_MAX_COPIES])
        return [span for span in spans if self.digest(span) == cited.digest]

    def is_unique(self, index: int) -> bool:
        return index in (0, self.end) or len(self.indexes_by_hash[self.hashes[index]]) == 1

    def finding(self, status: str, span: range) -> Finding:
        """Returns a finding with the line numbers of `span`."""
        return Finding(status, self.numbers[max(span.start, 1)], self.numbers[min(span.stop, self.end) - 1])


def _sample_hashes(source: Source, indexes: list[int], count: int) -> tuple[int, ...]:
    """Returns the hashes of at most `count` distinctive lines, spread evenly over `indexes`."""
    indexes = [index for index in indexes if len(source.lines[index]) >= _MIN_DISTINCTIVE_LENGTH]
    if len(indexes) > count:
        indexes = [indexes[step * (len(indexes) - 1) // (count - 1)] for step in range(count)]
    return tuple(source.hashes[index] for index in indexes)


def of_file(source: Source) -> Fingerprint:
    """Returns the fingerprint of a whole file."""
    unique = [index for index in range(1, source.end) if source.is_unique(index)]
    return Fingerprint(source.whole_digest, source.end - 1, _sample_hashes(source, unique, _MAX_ANCHORS))


def of_lines(source: Source, first: int, last: int) -> Fingerprint:
    """Returns the fingerprint of the lines from line number `first` to `last`."""
    span = source.span(first, last)
    unique = [index for index in range(source.end + 1) if source.is_unique(index)]
    above = max(index for index in unique if index < span.start)
    below = min(index for index in unique if index >= span.stop)
    others = [index for index in unique if not above <= index <= below]
    name = source.names[span.start]
    cited = Fingerprint(
        digest=source.digest(span),
        size=len(span),
        anchors=_sample_hashes(source, [index for index in unique if index in span], _MAX_ANCHORS),
        total=source.total(span),
        name=name if source.names.count(name) == 1 else 0,
        above=source.hashes[above],
        gap_above=span.start - above - 1,
        below=source.hashes[below],
        gap_below=below - span.stop,
        # The first third is skipped, because it holds imports that other files have too.
        file_samples=_sample_hashes(source, others[len(others) // 3 :], _MAX_FILE_SAMPLES),
    )
    return cited._replace(copies=len(source.copies(cited, first)))


def find_lines(source: Source, cited: Fingerprint, near: int) -> Finding:
    """Finds what became of the cited lines, which used to start at line number `near`."""
    if not cited.size:
        return MISSING
    start, stop = _expected_bounds(source, cited)
    # The usual case needs no search.
    if start and stop - start == cited.size and source.digest(range(start, stop)) == cited.digest:
        return source.finding("fresh", range(start, stop))
    copies = source.copies(cited, near)
    # The best copy is the one that shares the most ends with the expected position.
    best = max(copies, key=lambda span: [span.start == start, span.stop == stop].count(True), default=None)
    # A copy next to an old neighbour is the original. The file's edge proves nothing, as copies get pasted there.
    if best and (
        (best.start == start and cited.above != _FILE_EDGE) or (best.stop == stop and cited.below != _FILE_EDGE)
    ):
        return source.finding("fresh", best)
    edited = _edited_span(source, cited, copies, start, stop, near)
    is_edited_in_place = bool(edited) and (edited.start == start or edited.stop == stop)
    # A copy elsewhere is the original that moved, unless a copy was deleted or the old position has an edited one.
    if best and len(copies) >= cited.copies and not is_edited_in_place:
        return source.finding("fresh", best)
    if edited:
        return source.finding("changed", edited)
    # If an identical range remains and an old neighbour is gone, there is no way to know whether it is the cited one.
    return source.finding("changed", best) if best and not (start and stop) else MISSING


def _expected_bounds(source: Source, cited: Fingerprint) -> tuple[int, int]:
    """Returns the indexes where the lines should start and stop, judging by their old neighbours. 0 means unknown."""
    above = [0] if cited.above == _FILE_EDGE else source.indexes_by_hash.get(cited.above, [])
    below = [source.end] if cited.below == _FILE_EDGE else source.indexes_by_hash.get(cited.below, [])
    return (
        min(above[0] + cited.gap_above + 1, source.end) if len(above) == 1 else 0,
        max(below[0] - cited.gap_below, 1) if len(below) == 1 else 0,
    )


def _edited_span(source: Source, cited: Fingerprint, copies: list[range], start: int, stop: int, near: int) -> range:
    """Returns the span of an edited version of the cited lines, or an empty range. Exact copies do not count."""
    named = [index for index, name in enumerate(source.names) if name == cited.name] if cited.name else []
    anchored = [index for line_hash in cited.anchors for index in source.indexes_by_hash.get(line_hash, ())]
    # A trace is a line that survives from the cited code: an anchor, or the declaration of its name.
    traces = [index for index in {*named, *anchored} if not any(index in span for span in copies)]
    expected = range(start, stop) if start and stop else range(0)
    for span in copies:
        if expected and span.stop == expected.stop:
            expected = range(expected.start, span.start)
        elif expected and span.start == expected.start:
            expected = range(span.stop, expected.stop)
    if expected and len(expected) <= 3 * cited.size + 20 and any(index in expected for index in traces):
        return expected
    if traces:
        return _span_around(source, cited, traces, named, near)
    # Lines that have no distinctive content can be identified only by their position.
    has_neighbour = cited.above != _FILE_EDGE or cited.below != _FILE_EDGE
    is_indistinct = cited.copies > 1 or not (cited.anchors or cited.name)
    is_rewritten = len(expected) == cited.size and (cited.size == 1 or (has_neighbour and not cited.name))
    return expected if is_indistinct or is_rewritten else range(0)


def _span_around(source: Source, cited: Fingerprint, traces: list[int], named: list[int], near: int) -> range:
    """Returns a span of about the cited size around the densest group of surviving lines."""
    reach = 2 * cited.size
    traces = sorted(traces, key=lambda index: abs(source.numbers[index] - near))[:100]
    groups = ([other for other in traces if abs(other - index) <= reach] for index in traces)
    group = max(groups, key=len)
    start, last = min(group), max(group)
    ends_at_last_anchor = len(cited.anchors) > 1 and source.hashes[last] == cited.anchors[-1]
    if ends_at_last_anchor and start not in named and source.hashes[start] != cited.anchors[0]:
        start = max(1, min(start, last + 1 - cited.size))
    return range(start, min(max(last + 1, start + cited.size), source.end))


def find_file(source: Source, cited: Fingerprint) -> Finding:
    """Finds whether a file that was cited as a whole has changed."""
    return Finding("fresh" if source.whole_digest == cited.digest else "changed")


def has_moved_lines(source: Source, cited: Fingerprint) -> bool:
    """Whether `source` has the cited lines unchanged, and they are distinctive enough not to be there by chance."""
    is_distinctive = len(cited.anchors) > 1 or bool(cited.anchors and cited.name)
    if cited.copies != 1 or not is_distinctive or not source.hash_set.issuperset(cited.anchors):
        return False
    return len(source.copies(cited, 0)) == 1


def rename_score(source: Source, cited: Fingerprint) -> int:
    """Scores how likely `source` is to be the cited file under a new name. Returns 0 if the evidence is too weak.

    If the cited file had other lines too, a copy of the cited lines is not enough: it may always have been a duplicate.
    """
    hashes = source.hash_set
    anchors_found = len(hashes.intersection(cited.anchors))
    # Only the fingerprint of a range counts its copies, so this is a whole file.
    if not cited.copies:
        if cited.size and source.whole_digest == cited.digest:
            return 2 * _MAX_ANCHORS
        return anchors_found if anchors_found > max(1, len(cited.anchors) // 2) else 0
    context = {cited.above, cited.below, *cited.file_samples} - {_FILE_EDGE}
    context_found = len(hashes & context)
    if 2 * context_found < len(context):
        return 0
    # Unrelated files share a line or two by chance.
    shared_by_chance = 2 if anchors_found else 3
    is_likely = 2 * anchors_found > len(cited.anchors) or context_found > shared_by_chance
    if is_likely or (anchors_found == len(cited.anchors) and source.copies(cited, 0)):
        return 2 * _MAX_ANCHORS * context_found + anchors_found + 1
    return 0
