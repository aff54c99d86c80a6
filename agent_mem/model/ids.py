"""Makes and recognises the ids of entries."""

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
    """Returns an id that is a hash of `parts`, and so is the same on every machine.

    It is longer than a random id, because a collision cannot be fixed by picking another.
    """
    from hashlib import sha256

    return id_from_bytes(sha256("\0".join(map(str, parts)).encode()).digest()[:12], _DERIVED_LENGTH)


def is_derived(entry_id: str) -> bool:
    """Whether the id has the length of a derived id, which need not be written in its entry's file."""
    return len(entry_id) == _DERIVED_LENGTH


def purged_ids_in(data: bytes | None) -> set[str]:
    """Parses `purged.txt`."""
    return set(plain(lenient_text(data)).split())


def is_id(text: str) -> bool:
    return 4 <= len(text) <= 40 and not text.strip(_DIGITS)
