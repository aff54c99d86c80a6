"""Writes and parses the `<!-- key:value ... -->` comment that holds an entry's fields. Defaults are left out."""

from collections.abc import Callable
from typing import Any

from agent_mem.model import times
from agent_mem.model.entry import FIELDS, IMPORTANCES, NEWER_FIELDS, Ref, Stamps, merge_stamps
from agent_mem.model.escapes import quote, unquote
from agent_mem.model.ids import base36

# This is after the year 9000, so no real clock reaches it.
_STAMP_CEILING = 222 * 10**12

# A function that writes a value as text, and one that parses it back.
Codec = tuple[Callable[[Any], str], Callable[[str], Any]]


def _list_codec(write: Callable[[Any], str], read: Callable[[str], Any]) -> Codec:
    return (
        lambda items: ",".join(map(write, items)),
        lambda value: tuple(read(item) for item in value.split(",") if item),
    )


def _write_ref(ref: Ref) -> str:
    if ref.first:
        lines = f"{ref.first}-{ref.last}"
    elif ref.loose:
        lines = "named"
    else:
        lines = "file"
    return f"{quote(ref.path)}@{lines}@{quote(ref.fingerprint)}"


def _read_ref(value: str) -> Ref:
    path, lines, fingerprint = value.split("@") if "@" in value else (value, "named", "")
    first, last = (0, 0) if lines in ("named", "file") else map(int, lines.split("-"))
    return Ref(unquote(path), first, last, unquote(fingerprint), lines == "named")


def _write_stamps(stamps: Stamps) -> str:
    by_time: dict[int, list[str]] = {}
    for name, stamp in stamps:
        by_time.setdefault(stamp, []).append(name)
    return ",".join(f"{base36(stamp)}={'+'.join(names)}" for stamp, names in sorted(by_time.items()))


def _read_stamps(value: str) -> tuple[Stamps, list[str]]:
    """Returns the stamps, of known and unknown fields alike, and the groups that cannot be read."""
    stamps, unreadable = [], []
    for group in value.split(","):
        digits, _, names = group.partition("=")
        stamp = int(digits, 36) if digits.isascii() and digits.isalnum() and len(digits) < 12 else 0
        if names.strip("+") and 0 < stamp < _STAMP_CEILING:
            stamps += [(name, stamp) for name in names.split("+") if name]
        else:
            unreadable.append(group)
    return tuple(stamps), unreadable


def _stamp_words(stamps: Stamps) -> list[str]:
    """Returns the `at:` words for the stamps.

    Release 1.0 ignores any `at:` word that names a field that it does not know, so such stamps get a word of their own.
    """
    older = tuple(stamp for stamp in stamps if stamp[0] in FIELDS and stamp[0] not in NEWER_FIELDS)
    newer = tuple(stamp for stamp in stamps if stamp not in older)
    return [f"at:{_write_stamps(group)}" for group in (older, newer) if group]


def _read_importance(value: str) -> str:
    """Parses an importance, or raises ValueError if it is unknown."""
    return IMPORTANCES[IMPORTANCES.index(value.lower())]


def _read_offset(value: str) -> int:
    """Parses a number of milliseconds, or raises ValueError unless it lies within one minute."""
    return range(times.MINUTE).index(int(value, 36))


_WORD: Codec = (quote, unquote)
_TIME: Codec = (times.iso, times.from_iso)

# Each key in the comment maps to its field, its writer and its parser. The visible time of an entry or note is cut to
# the minute, and `offset` holds the remaining milliseconds.
_KEYS: dict[str, tuple[str, Callable[[Any], str], Callable[[str], Any]]] = {
    "id": ("id", str, str),
    "by": ("author", *_WORD),
    "kind": ("kind", *_WORD),
    "importance": ("importance", str, _read_importance),
    "tags": ("tags", *_list_codec(quote, unquote)),
    "archived": ("archived", *_TIME),
    "superseded": ("superseded", *_TIME),
    "forgotten": ("forgotten", *_TIME),
    "done": ("done", *_TIME),
    "from": ("valid_from", *_TIME),
    "until": ("valid_until", *_TIME),
    "replaces": ("supersedes", *_WORD),
    "next": ("superseded_by", *_WORD),
    "refs": ("refs", *_list_codec(_write_ref, _read_ref)),
    "source": ("source", *_WORD),
    "session": ("session", *_WORD),
    "on": ("code_branch", *_WORD),
    "commit": ("code_commit", *_WORD),
    "withdrawn": ("withdrawn", *_list_codec(base36, lambda value: int(value, 36))),
    "t": ("offset", base36, _read_offset),
    "scope": ("scope", *_list_codec(quote, unquote)),
}
_FLAGS = ("note", "titled", "escaped")


def write_comment(values: dict[str, Any]) -> str:
    """Returns the comment for these field values. Empty values are left out."""
    words = [f"{key}:{write(values[name])}" for key, (name, write, _) in _KEYS.items() if values.get(name)]
    words += _stamp_words(values.get("stamps", ()))
    flags = [flag for flag in _FLAGS if values.get(flag)]
    words = [*flags, *words] if values.get("note") else [*words, *flags]
    return f"<!-- {' '.join((*words, *values.get('extra', ())))} -->"


def read_comment(inside: str) -> dict[str, Any]:
    """Parses the inside of a comment. Words that cannot be parsed go under `extra`, so that they are written back."""
    values: dict[str, Any] = {}
    extra = []
    for word in inside.split():
        key, _, value = word.partition(":")
        if word in _FLAGS:
            values[word] = True
            continue
        if key == "at":
            stamps, unreadable = _read_stamps(value)
            values["stamps"] = merge_stamps(values.get("stamps", ()), stamps)
            if unreadable:
                extra.append(f"at:{','.join(unreadable)}")
            continue
        try:
            name, _, read = _KEYS[key]
            values.setdefault(name, read(value))
        except (KeyError, ValueError):
            extra.append(word)
    if extra:
        values["extra"] = tuple(extra)
    return values
