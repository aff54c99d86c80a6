"""Matches an entry's scopes against the project's paths.

A scope is a path or a glob, relative to the project's root, and takes in all that lies under what it matches. As in
`.gitignore`, `*` and `?` stay within one name, `**` spans folders, and a glob without a slash matches at any depth.
Brackets are plain characters, since folders such as `app/[id]` have them.
"""

from collections.abc import Sequence

from agent_mem.model.text.truncate import shortened

ROOT = "."


def is_glob(scope: str) -> bool:
    return "*" in scope or "?" in scope


def anchored(scope: str) -> str:
    """Returns the scope as a pattern that starts at the project's root."""
    return f"**/{scope}" if is_glob(scope) and "/" not in scope else scope


def scope_phrase(scopes: Sequence[str] | None) -> list[str]:
    """Returns the part of an entry's label that says where it applies, or nothing if it applies everywhere."""
    return [f"only in {shortened(' and '.join(scopes), 300)}"] if scopes else []


def covers(scope: str, path: str) -> bool:
    """Whether the file or folder at `path` is in the scope."""
    return _match(scope, path)[0]


def reaches_into(scope: str, folder: str) -> bool:
    """Whether the folder, or anything that could be under it, is in the scope."""
    return any(_match(scope, folder))


def may_overlap(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether two entries with these scopes could apply to the same path."""
    if not ours or not theirs:
        return True
    return any(reaches_into(one, other) or reaches_into(other, one) for one in ours for other in theirs)


def _match(scope: str, path: str) -> tuple[bool, bool]:
    """Returns whether the scope covers the path, and whether it could cover a longer path that starts with it."""
    patterns = [name for name in anchored(scope).split("/") if name not in ("", ROOT)]
    # Each position is a number of patterns that the names so far can have used up.
    positions = _past_double_stars(patterns, {0})
    for name in [] if path == ROOT else path.split("/"):
        if len(patterns) in positions:
            break
        matched = (at for at in positions if _name_matches(patterns[at], name))
        positions = _past_double_stars(patterns, {at if patterns[at] == "**" else at + 1 for at in matched})
    return len(patterns) in positions, bool(positions)


def _past_double_stars(patterns: Sequence[str], positions: set[int]) -> set[int]:
    """Adds the position after each `**`, which may match no folder at all."""
    for at, pattern in enumerate(patterns):
        if pattern == "**" and at in positions:
            positions.add(at + 1)
    return positions


def _name_matches(pattern: str, name: str) -> bool:
    if not is_glob(pattern):
        return pattern == name
    from fnmatch import fnmatchcase

    return fnmatchcase(name, pattern.replace("[", "[[]"))
