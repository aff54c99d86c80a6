"""How long a remote may be silent before amem gives up on it."""

import os
from contextlib import suppress

from agent_mem.errors import AmemError


def silence_limit() -> float:
    """Returns the limit in seconds. It applies to each pause, so a slow transfer may take any total time."""
    given = os.environ.get("AMEM_REMOTE_TIMEOUT") or "20"
    with suppress(ValueError):
        if 0 < float(given) <= 86400:
            return float(given)
    raise AmemError(f"AMEM_REMOTE_TIMEOUT is {given!r}.", "Set it to a number of seconds above 0, up to 86400.")
