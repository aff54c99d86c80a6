"""Knowing cited code again after it has moved or changed, from short hashes that do not hold its text."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

from agent_mem.model.ids import base36

# A mark is the hash of one line, written as four digits.
_WIDTH = 4
_MARKS: int = 36**_WIDTH
_EDGE = 0
_ANCHORS = 5
_RELATIVES = 2
_COPIES = 20
# Shorter lines, such as `else:` or `});`, turn up everywhere.
_DISTINCTIVE = 8


class Fingerprint(NamedTuple):
    """Sizes and gaps count lines that are not blank."""

    digest: int
    size: int = 0
    # Marks of cited lines that stood nowhere else in the file. While any is left, the code was edited, not deleted.
    anchors: tuple[int, ...] = ()
    # The rest is for a range of lines. The sum of its marks finds it in one pass.
    total: int = 0
    # The mark of what its first line declares, such as `def berth` or `PORT`.
    name: int = 0
    # The nearest unique line on each side, and how many times it stood in the file: these tell it from a twin.
    above: int = _EDGE
    gap_above: int = 0
    below: int = _EDGE
    gap_below: int = 0
    copies: int = 0
    # Marks of other lines of the file, to know the file under a new name.
    relatives: tuple[int, ...] = ()


class Finding(NamedTuple):
    status: str
    first: int = 0
    last: int = 0


MISSING = Finding("missing")


def write_fingerprint(fingerprint: Fingerprint) -> str:
    fields = (
        "".join(base36(mark).zfill(_WIDTH) for mark in value) if isinstance(value, tuple) else base36(value)
        for value in fingerprint
    )
    return ".".join("" if field == "0" else field for field in fields).rstrip(".")


def read_fingerprint(text: str) -> Fingerprint | None:
    if not re.fullmatch(r"[0-9a-z]{0,24}(\.[0-9a-z]{0,24}){0,10}", text):
        return None
    fields = dict(zip(Fingerprint._fields, text.split("."), strict=False))
    anchors, relatives = (
        tuple(int(run[at : at + _WIDTH], 36) for at in range(0, len(run), _WIDTH))
        for run in (fields.pop("anchors", ""), fields.pop("relatives", ""))
    )
    numbers = {name: int(value or "0", 36) for name, value in fields.items()}
    return Fingerprint(anchors=anchors, relatives=relatives, **numbers)


def _mark(line: bytes) -> int:
    return crc32(line) % (_MARKS - 1) + 1


class Source:
    """A file without blank lines or spacing. A place is an index into `lines`, which has an edge at each end."""

    def __init__(self, data: bytes) -> None:
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            data = data.decode("utf-16", errors="replace").encode()
        every = [b" ".join(line.split()) for line in data.removeprefix(b"\xef\xbb\xbf").splitlines()]
        self.line_count = len(every)
        self.lines = [b"", *filter(None, every), b""]
        self.numbers = [0, *(number for number, line in enumerate(every, 1) if line), len(every) + 1]
        self.end = len(self.lines) - 1
        self.marks = [_EDGE, *map(_mark, self.lines[1:-1]), _EDGE]

    @cached_property
    def known_marks(self) -> frozenset[int]:
        return frozenset(self.marks[1:-1])

    @cached_property
    def places(self) -> dict[int, list[int]]:
        places: dict[int, list[int]] = {}
        for place in range(1, self.end):
            places.setdefault(self.marks[place], []).append(place)
        return places

    @cached_property
    def names(self) -> list[int]:
        before_punctuation = re.compile(rb"[^(=:{]*").match
        names = (found[0].strip() if (found := before_punctuation(line)) else b"" for line in self.lines)
        return [_mark(name) if name else 0 for name in names]

    @cached_property
    def whole_digest(self) -> int:
        return self.digest(range(1, self.end))

    @cached_property
    def _sums(self) -> list[int]:
        return [0, *accumulate(self.marks)]

    def span(self, first: int, last: int) -> range:
        """The places of these line numbers."""
        return range(bisect_left(self.numbers, first), bisect_right(self.numbers, last))

    def digest(self, span: range) -> int:
        """A CRC is enough against accident, and importing hashlib would cost a hook a twentieth of its time."""
        return crc32(b"\n".join(self.lines[span.start : span.stop]))

    def total(self, span: range) -> int:
        return (self._sums[span.stop] - self._sums[span.start]) % _MARKS

    def copies(self, cited: Fingerprint, near: int) -> list[range]:
        """Where the cited lines stand unchanged, nearest to that line number first."""
        sums, size = self._sums, cited.size
        starts = [at for at in range(1, self.end - size + 1) if (sums[at + size] - sums[at]) % _MARKS == cited.total]
        starts.sort(key=lambda start: abs(self.numbers[start] - near))
        spans = (range(start, start + size) for start in starts[:_COPIES])
        return [span for span in spans if self.digest(span) == cited.digest]

    def is_unique(self, place: int) -> bool:
        return place in (0, self.end) or len(self.places[self.marks[place]]) == 1

    def finding(self, status: str, span: range) -> Finding:
        return Finding(status, self.numbers[max(span.start, 1)], self.numbers[min(span.stop, self.end) - 1])


def _spread(source: Source, places: list[int], count: int) -> tuple[int, ...]:
    """The marks of a few of them, evenly from the first to the last."""
    places = [place for place in places if len(source.lines[place]) >= _DISTINCTIVE]
    if len(places) > count:
        places = [places[step * (len(places) - 1) // (count - 1)] for step in range(count)]
    return tuple(source.marks[place] for place in places)


def of_file(source: Source) -> Fingerprint:
    unique = [place for place in range(1, source.end) if source.is_unique(place)]
    return Fingerprint(source.whole_digest, source.end - 1, _spread(source, unique, _ANCHORS))


def of_lines(source: Source, first: int, last: int) -> Fingerprint:
    span = source.span(first, last)
    unique = [place for place in range(source.end + 1) if source.is_unique(place)]
    above = max(place for place in unique if place < span.start)
    below = min(place for place in unique if place >= span.stop)
    others = [place for place in unique if not above <= place <= below]
    name = source.names[span.start]
    cited = Fingerprint(
        digest=source.digest(span),
        size=len(span),
        anchors=_spread(source, [place for place in unique if place in span], _ANCHORS),
        total=source.total(span),
        name=name if source.names.count(name) == 1 else 0,
        above=source.marks[above],
        gap_above=span.start - above - 1,
        below=source.marks[below],
        gap_below=below - span.stop,
        # Not the first ones, which are imports that other files have too.
        relatives=_spread(source, others[len(others) // 3 :], _RELATIVES),
    )
    return cited._replace(copies=len(source.copies(cited, first)))


def find_lines(source: Source, cited: Fingerprint, near: int) -> Finding:
    """What became of lines that started at the line number `near`."""
    if not cited.size:
        return MISSING
    start, stop = _old_bounds(source, cited)
    # The usual case needs no search.
    if start and stop - start == cited.size and source.digest(range(start, stop)) == cited.digest:
        return source.finding("fresh", range(start, stop))
    copies = source.copies(cited, near)
    best = max(copies, key=lambda span: (span.start == start) + (span.stop == stop), default=None)
    # The edge of the file is no proof: that is where a copy gets pasted.
    if best and ((best.start == start and cited.above != _EDGE) or (best.stop == stop and cited.below != _EDGE)):
        return source.finding("fresh", best)
    edited = _edited_span(source, cited, copies, start, stop, near)
    # A copy away from the old place is the original, unless one has gone or an edited one stands in that place.
    if best and len(copies) >= cited.copies and not (edited and (edited.start == start or edited.stop == stop)):
        return source.finding("fresh", best)
    if edited:
        return source.finding("changed", edited)
    # With a twin left and the old neighbours gone, nothing says which of the two this is.
    return source.finding("changed", best) if best and not (start and stop) else MISSING


def _old_bounds(source: Source, cited: Fingerprint) -> tuple[int, int]:
    """Where the lines would start and stop, going by their old neighbours; 0 where that is not known."""
    above = [0] if cited.above == _EDGE else source.places.get(cited.above, [])
    below = [source.end] if cited.below == _EDGE else source.places.get(cited.below, [])
    return (
        min(above[0] + cited.gap_above + 1, source.end) if len(above) == 1 else 0,
        max(below[0] - cited.gap_below, 1) if len(below) == 1 else 0,
    )


def _edited_span(source: Source, cited: Fingerprint, copies: list[range], start: int, stop: int, near: int) -> range:
    """What is left of the lines, apart from exact copies. Empty if nothing is."""
    named = [place for place, name in enumerate(source.names) if name == cited.name] if cited.name else []
    anchored = [place for mark in cited.anchors for place in source.places.get(mark, ())]
    traces = [place for place in {*named, *anchored} if not any(place in span for span in copies)]
    slot = range(start, stop) if start and stop else range(0)
    for span in copies:
        if slot and span.stop == slot.stop:
            slot = range(slot.start, span.start)
        elif slot and span.start == slot.start:
            slot = range(span.stop, slot.stop)
    if slot and len(slot) <= 3 * cited.size + 20 and any(place in slot for place in traces):
        return slot
    if traces:
        return _span_around(source, cited, traces, named, near)
    # Lines with nothing of their own to be known by are known by their place.
    has_neighbour = cited.above != _EDGE or cited.below != _EDGE
    is_faint = cited.copies > 1 or not (cited.anchors or cited.name)
    is_rewritten = len(slot) == cited.size and (cited.size == 1 or (has_neighbour and not cited.name))
    return slot if is_faint or is_rewritten else range(0)


def _span_around(source: Source, cited: Fingerprint, traces: list[int], named: list[int], near: int) -> range:
    reach = 2 * cited.size
    traces = sorted(traces, key=lambda place: abs(source.numbers[place] - near))[:100]
    groups = ([other for other in traces if abs(other - place) <= reach] for place in traces)
    group = max(groups, key=len)
    start, last = min(group), max(group)
    ends_there = len(cited.anchors) > 1 and source.marks[last] == cited.anchors[-1]
    if ends_there and start not in named and source.marks[start] != cited.anchors[0]:
        start = max(1, min(start, last + 1 - cited.size))
    return range(start, min(max(last + 1, start + cited.size), source.end))


def find_file(source: Source, cited: Fingerprint) -> Finding:
    return Finding("fresh" if source.whole_digest == cited.digest else "changed")


def kinship(source: Source, cited: Fingerprint) -> int:
    """How much speaks for this being the cited file under a new name; 0 for too little.

    A copy of the cited lines is not enough when the file had others, since it may always have been a twin.
    """
    known = source.known_marks
    inside = len(known.intersection(cited.anchors))
    if not cited.copies:
        if cited.size and source.whole_digest == cited.digest:
            return 2 * _ANCHORS
        return inside if inside > max(1, len(cited.anchors) // 2) else 0
    around = {cited.above, cited.below, *cited.relatives} - {_EDGE}
    outside = len(known & around)
    if 2 * outside < len(around):
        return 0
    # Unrelated files share a line or two by chance.
    is_likely = 2 * inside > len(cited.anchors) or outside > 2 + (not inside)
    if is_likely or (inside == len(cited.anchors) and source.copies(cited, 0)):
        return 2 * _ANCHORS * outside + inside + 1
    return 0
