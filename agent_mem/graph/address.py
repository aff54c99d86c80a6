"""The address of a server."""

import re

from agent_mem.errors import AmemError

# No password or query, and nothing that an agent would expand: `install --mcp` copies it into their settings.
_ADDRESS = r"(https?://(?:[\w-]{1,63}(?:\.[\w-]{1,63})*|\[[0-9a-f:.]+\])(?::(\d{1,5}))?)(/[\w./~%-]*)?"


def checked_address(given: str) -> str:
    """With the server's usual path, if it has none."""
    found = re.fullmatch(_ADDRESS, given.strip(), re.ASCII | re.IGNORECASE)
    if not found or not 0 < int(found[2] or 80) < 2**16:
        raise AmemError(
            "That is not the address of a Graphiti server.",
            "Write it as http://HOST:PORT/mcp, or with https, and with no password or query.",
        )
    return found[1].lower() + (found[3] if found[3] not in (None, "/") else "/mcp")
