"""The `<!-- key:value ... -->` comment that carries an entry's fields. Defaults are left out."""

from collections.abc import Callable
from typing import Any

from agent_mem.model import times
from agent_mem.model.entry import FIELDS, IMPORTANCES, Ref, Stamps, united_stamps
from agent_mem.model.escapes import quote, unquote
from agent_mem.model.ids import base36

# Past the year 9000, and so past any real clock.
_STAMP_CEILING = 222 * 10**12

Codec = tuple[Callable[[Any], str], Callable[[str], Any]]


def _listed(write: Callable[[Any], str], read: Callable[[str], Any]) -> Codec:
    return (
        lambda items: ",".join(map(write, items)),
        lambda value: tuple(read(item) for item in value.split(",") if item),
    )


def _write_ref(ref: Ref) -> str:
    lines = f"{ref.first}-{ref.last}" if ref.first else "named" if ref.loose else "file"
    return f"{quote(ref.path)}@{lines}@{quote(ref.fingerprint)}"


def _read_ref(value: str) -> Ref:
    path, lines, fingerprint = (*value.split("@"), "named", "")[:3] if "@" not in value else value.split("@")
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
    """Release 1.0 drops a whole `at:` word that names an unknown field, so those fields get a second word."""
    groups = (tuple(stamp for stamp in stamps if (stamp[0] in FIELDS) == is_known) for is_known in (True, False))
    return [f"at:{_write_stamps(group)}" for group in groups if group]


def _read_importance(value: str) -> str:
    return IMPORTANCES[IMPORTANCES.index(value.lower())]


def _read_offset(value: str) -> int:
    return range(times.MINUTE).index(int(value, 36))


_WORD: Codec = (quote, unquote)
_TIME: Codec = (times.iso, times.from_iso)

# Key in the comment: field, writer, reader. `offset` is what a heading's minute leaves out of a time.
_KEYS: dict[str, tuple[str, Callable[[Any], str], Callable[[str], Any]]] = {
    "id": ("id", str, str),
    "by": ("author", *_WORD),
    "kind": ("kind", *_WORD),
    "importance": ("importance", str, _read_importance),
    "tags": ("tags", *_listed(quote, unquote)),
    "archived": ("archived", *_TIME),
    "superseded": ("superseded", *_TIME),
    "forgotten": ("forgotten", *_TIME),
    "done": ("done", *_TIME),
    "from": ("valid_from", *_TIME),
    "until": ("valid_until", *_TIME),
    "replaces": ("supersedes", *_WORD),
    "next": ("superseded_by", *_WORD),
    "refs": ("refs", *_listed(_write_ref, _read_ref)),
    "source": ("source", *_WORD),
    "session": ("session", *_WORD),
    "on": ("code_branch", *_WORD),
    "commit": ("code_commit", *_WORD),
    "withdrawn": ("withdrawn", *_listed(base36, lambda value: int(value, 36))),
    "t": ("offset", base36, _read_offset),
}
_FLAGS = ("note", "titled", "escaped")


def write_comment(values: dict[str, Any]) -> str:
    words = [f"{key}:{write(values[name])}" for key, (name, write, _) in _KEYS.items() if values.get(name)]
    words += _stamp_words(values.get("stamps", ()))
    flags = [flag for flag in _FLAGS if values.get(flag)]
    words = [*flags, *words] if values.get("note") else [*words, *flags]
    return f"<!-- {' '.join((*words, *values.get('extra', ())))} -->"


def read_comment(inside: str) -> dict[str, Any]:
    """A word that cannot be read is kept under `extra`, so that it is written back."""
    values: dict[str, Any] = {}
    extra = []
    for word in inside.split():
        key, _, value = word.partition(":")
        if word in _FLAGS:
            values[word] = True
            continue
        if key == "at":
            stamps, unreadable = _read_stamps(value)
            values["stamps"] = united_stamps(values.get("stamps", ()), stamps)
            extra += [f"at:{','.join(unreadable)}"] if unreadable else []
            continue
        try:
            name, _, read = _KEYS[key]
            values.setdefault(name, read(value))
        except (KeyError, ValueError):
            extra.append(word)
    if extra:
        values["extra"] = tuple(extra)
    return values
