"""Whom an entry is for: the project's team, or only the user, in this project or in all."""

from agent_mem.errors import AmemError

SHARED, PRIVATE_REACH, GLOBAL_REACH = "shared", "private", "global"


def reach_named(*, globally: bool = False, private: bool = False, shared: bool = False) -> str:
    """Returns the reach that the flags name, or an empty string if they name none."""
    named = [name for name, is_set in ((GLOBAL_REACH, globally), (PRIVATE_REACH, private), (SHARED, shared)) if is_set]
    if len(named) > 1:
        flags = " and ".join(f"--{name}" for name in named)
        raise AmemError(f"Give only one of {flags}.", "--global is for all your projects, and --private for this one.")
    return named[0] if named else ""
