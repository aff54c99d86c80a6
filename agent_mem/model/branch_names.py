"""Validates the names of memory branches, and derives them from the names of git branches."""

from zlib import crc32

from agent_mem.errors import AmemError
from agent_mem.model.locations import is_deleted_branch
from agent_mem.model.paths import is_reserved

_ALLOWED_PUNCTUATION = "._-/+@"
# This many characters fit in a folder's name even if each takes three bytes, as in Chinese.
_MAX_KEPT_LENGTH = 60
# Windows treats these names as devices, whatever their extension.
_WINDOWS_DEVICES = (
    "con",
    "prn",
    "aux",
    "nul",
    *(f"{port}{digit}" for port in ("com", "lpt") for digit in range(1, 10)),
)


def check_branch_name(name: str) -> str:
    """Returns `name` if it is safe as a folder on any system and as a word in a shell. Raises an error otherwise."""
    parts = name.split("/")
    if (
        len(name.encode()) + 2 * len(parts) > 200
        or not all(char.isalnum() or char in _ALLOWED_PUNCTUATION for char in name)
        or any(not part or part[0] in ".-" or part.endswith(".") or ".." in part for part in parts)
        or _is_reserved_name(name)
    ):
        raise AmemError(
            f"Invalid branch name {name[:80]!r}.",
            "Use letters, digits and . _ - /, starting with a letter or digit, as in feature/login.",
        )
    return name


def _is_reserved_name(name: str) -> bool:
    return is_reserved(name) or is_deleted_branch(name) or name.partition(".")[0].lower() in _WINDOWS_DEVICES


def name_for_code_branch(code_branch: str) -> str:
    """Returns a valid memory branch name for a git branch, whose name may have characters that amem refuses."""
    safe = "".join(char if char.isalnum() or char in _ALLOWED_PUNCTUATION else "-" for char in code_branch)
    name = "/".join(part.strip(".-") or "_" for part in safe[:_MAX_KEPT_LENGTH].split("/"))
    if len(safe) > _MAX_KEPT_LENGTH:
        # Long names often differ only in the part that was cut off, so a hash keeps them distinct.
        name += f"-{crc32(safe.encode()):08x}"
    return f"_{name}" if _is_reserved_name(name) else name


def folder_for_code_branch(branch: str, author: str) -> str:
    """Returns a folder's name that every file system takes. Two forks may have a branch of one name, hence `author`."""
    from zlib import crc32

    from agent_mem.model.secrets.redaction import masked

    words = "".join(char if char.isascii() and char.isalnum() else " " for char in masked(branch).lower()).split()
    return f"{'-'.join(words)[:40] or 'branch'}-{crc32(ascii((branch, author)).encode()):08x}"
