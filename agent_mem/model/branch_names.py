from zlib import crc32

from agent_mem.errors import AmemError
from agent_mem.model.locations import is_deleted_branch
from agent_mem.model.paths import is_reserved

_PUNCTUATION = "._-/+@"
# Even in Chinese, this many characters fit in a folder's name.
_KEPT_LENGTH = 60
# Windows takes these for devices, with any suffix.
_DEVICES = ("con", "prn", "aux", "nul", *(f"{port}{digit}" for port in ("com", "lpt") for digit in range(1, 10)))


def check_branch_name(name: str) -> str:
    """A name must be safe as a folder on any system, and as a word in a shell."""
    parts = name.split("/")
    if (
        len(name.encode()) + 2 * len(parts) > 200
        or not all(char.isalnum() or char in _PUNCTUATION for char in name)
        or any(not part or part[0] in ".-" or part.endswith(".") or ".." in part for part in parts)
        or _is_taken(name)
    ):
        raise AmemError(
            f"Invalid branch name {name[:80]!r}.",
            "Use letters, digits and . _ - /, starting with a letter or digit, as in feature/login.",
        )
    return name


def _is_taken(name: str) -> bool:
    return is_reserved(name) or is_deleted_branch(name) or name.partition(".")[0].lower() in _DEVICES


def name_for_code_branch(code_branch: str) -> str:
    """git allows more in a name than we do."""
    safe = "".join(char if char.isalnum() or char in _PUNCTUATION else "-" for char in code_branch)
    name = "/".join(part.strip(".-") or "_" for part in safe[:_KEPT_LENGTH].split("/"))
    # Long names often differ only at their end.
    name += f"-{crc32(safe.encode()):08x}" * (len(safe) > _KEPT_LENGTH)
    return "_" * _is_taken(name) + name
