"""Encodes git deltas line by line. A general diff, such as dulwich's, takes quadratic time on scattered edits."""

from itertools import accumulate

_MAX_COPY, _MAX_INSERT = 0xFFFF, 0x7F
# A shorter line is cheaper to insert than to copy from elsewhere in the base.
_MIN_COPIED_LINE = 16


class DeltaBase:
    """One version of a file, against which other versions are encoded."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._line_offsets: dict[bytes, int] = {}

    def delta_to_prefix(self, length: int) -> bytes:
        """Returns the delta that produces the first `length` bytes of the base."""
        return _varint(len(self.data)) + _varint(length) + _copy(0, length)

    def delta_to(self, target: bytes) -> bytes:
        """Returns the delta that produces `target` from the base."""
        if self.data.startswith(target):
            return self.delta_to_prefix(len(target))
        if not self._line_offsets:
            lines = self.data.splitlines(keepends=True)
            self._line_offsets = dict(zip(lines, accumulate(map(len, lines), initial=0), strict=False))
        parts = [_varint(len(self.data)), _varint(len(target))]
        # This range of the base matches the latest lines of the target, and is yet to be written as a copy.
        start = end = 0
        for line in target.splitlines(keepends=True):
            if self.data.startswith(line, end):
                end += len(line)
                continue
            parts.append(_copy(start, end))
            if len(line) >= _MIN_COPIED_LINE and line in self._line_offsets:
                start = self._line_offsets[line]
                end = start + len(line)
            else:
                parts.append(_insert(line))
                start = end
        return b"".join((*parts, _copy(start, end)))


def target_size(delta: bytes) -> int:
    """Returns the size of what a delta produces. A delta starts with the size of its base, and then this one."""
    _, base_size_length = read_varint(delta)
    return read_varint(delta[base_size_length:])[0]


def read_varint(data: bytes) -> tuple[int, int]:
    """Returns the number that `data` starts with, and how many bytes it takes."""
    number = length = 0
    for byte in data:
        number |= (byte & 0x7F) << 7 * length
        length += 1
        if byte < 0x80:
            break
    return number, length


def _varint(number: int) -> bytes:
    """Encodes a number seven bits to a byte, lowest first. A set high bit means that another byte follows."""
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def _copy(start: int, end: int) -> bytes:
    """Returns the instructions that copy a range of the base. 0xBF announces a 4-byte offset and a 2-byte length."""
    spans = ((at, min(end - at, _MAX_COPY)) for at in range(start, end, _MAX_COPY))
    return b"".join(b"\xbf" + at.to_bytes(4, "little") + length.to_bytes(2, "little") for at, length in spans)


def _insert(data: bytes) -> bytes:
    """Returns the instructions that insert `data`."""
    pieces = (data[at : at + _MAX_INSERT] for at in range(0, len(data), _MAX_INSERT))
    return b"".join(bytes([len(piece)]) + piece for piece in pieces)
