"""git's deltas, made line by line: a general diff takes quadratic time on a file with many edits."""

from itertools import accumulate

_LONGEST_COPY, _LONGEST_INSERT = 0xFFFF, 0x7F
# A shorter line is cheaper to repeat than to point at.
_WORTH_A_COPY = 16


class DeltaBase:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._offsets: dict[bytes, int] = {}

    def delta_to_start(self, length: int) -> bytes:
        return _size(len(self.data)) + _size(length) + _copy(0, length)

    def delta_to(self, target: bytes) -> bytes:
        if self.data.startswith(target):
            return self.delta_to_start(len(target))
        head = _size(len(self.data)) + _size(len(target))
        if not self._offsets:
            lines = self.data.splitlines(keepends=True)
            self._offsets = dict(zip(lines, accumulate(map(len, lines), initial=0), strict=False))
        steps, start, end = [head], 0, 0
        for line in target.splitlines(keepends=True):
            if self.data.startswith(line, end):
                end += len(line)
                continue
            steps.append(_copy(start, end))
            if len(line) >= _WORTH_A_COPY and line in self._offsets:
                start = self._offsets[line]
                end = start + len(line)
            else:
                steps.append(_insert(line))
                start = end
        return b"".join((*steps, _copy(start, end)))


def length_if_start(delta: bytes) -> int:
    """0 unless all that it does is to take the start of its base."""
    ends = (at + 1 for at, byte in enumerate(delta) if byte < 0x80)
    first, second = next(ends, 0), next(ends, 0)
    length = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(delta[first:second]))
    return length if len(delta) > length // _LONGEST_COPY and delta[second:] == _copy(0, length) else 0


def _size(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _size(number >> 7)


def _copy(start: int, end: int) -> bytes:
    spans = ((at, min(end - at, _LONGEST_COPY)) for at in range(start, end, _LONGEST_COPY))
    return b"".join(b"\xbf" + at.to_bytes(4, "little") + length.to_bytes(2, "little") for at, length in spans)


def _insert(data: bytes) -> bytes:
    pieces = (data[at : at + _LONGEST_INSERT] for at in range(0, len(data), _LONGEST_INSERT))
    return b"".join(bytes([len(piece)]) + piece for piece in pieces)
