"""Making and recognising the ids of entries."""

from agent_mem.model.encoding import lenient_text, plain

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_DERIVED_LENGTH = 10


def base36(number: int) -> str:
    digits = ""
    while number:
        number, digit = divmod(number, 36)
        digits = _DIGITS[digit] + digits
    return digits or "0"


def id_from_bytes(data: bytes, length: int = 8) -> str:
    return base36(int.from_bytes(data) % 36**length).rjust(length, "0")


def derived_id(*parts: object) -> str:
    """The same on every machine. Longer than a random id, because a clash cannot be drawn again."""
    from hashlib import sha256

    return id_from_bytes(sha256("\0".join(map(str, parts)).encode()).digest()[:12], _DERIVED_LENGTH)


def is_derived(entry_id: str) -> bool:
    """Whether it may stand in a file without being written there."""
    return len(entry_id) == _DERIVED_LENGTH


def purged_ids_in(data: bytes | None) -> set[str]:
    """Parses `purged.txt`."""
    return set(plain(lenient_text(data)).split())


def is_id(text: str) -> bool:
    return 4 <= len(text) <= 40 and not text.strip(_DIGITS)
