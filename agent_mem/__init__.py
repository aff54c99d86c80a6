"""Long-term memory for AI coding agents."""

from agent_mem.version import __version__

__all__ = ["AmemError", "Memory", "__version__"]

# Every command imports this module, so it avoids importing `typing`, and loads the API only on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_mem.api import Memory
    from agent_mem.errors import AmemError


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from agent_mem import api

    return getattr(api, name)
