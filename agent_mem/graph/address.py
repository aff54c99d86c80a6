"""Validates the URL of a Graphiti server."""

import re

from agent_mem.errors import AmemError

# `install --mcp` copies the URL into agents' settings, so it may have no password, query or variable to expand.
_ADDRESS = r"(https?://(?:[\w-]{1,63}(?:\.[\w-]{1,63})*|\[[0-9a-f:.]+\])(?::(\d{1,5}))?)(/[\w./~%-]*)?"


def validate_address(given: str) -> str:
    """Validates a URL and returns it, with the default path "/mcp" if it has none."""
    found = re.fullmatch(_ADDRESS, given.strip(), re.ASCII | re.IGNORECASE)
    if not found or not 0 < int(found[2] or 80) < 2**16:
        raise AmemError(
            "That is not the address of a Graphiti server.",
            "Write it as http://HOST:PORT/mcp, or with https, and with no password or query.",
        )
    origin, _port, path = found.groups()
    return origin.lower() + ("/mcp" if path in (None, "/") else path)
