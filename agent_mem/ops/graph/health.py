"""Checks the Graphiti backend for `doctor`."""

from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.ops.graph.backend import NoAddressError, require_backend
from agent_mem.ops.graph.delivery_log import MISSING, PENDING, QUEUED, load_deliveries
from agent_mem.ops.graph.outbox import current_outbox
from agent_mem.workspace.workspace import Workspace

_SYNC_FIX = "Run `amem graph sync`."


class Problem(NamedTuple):
    message: str
    fix: str
    # `doctor` reports a serious problem as a failure, and any other as a warning.
    is_serious: bool


def check_backend(workspace: Workspace) -> list[Problem]:
    """Returns the problems with the connection and with delivery. It changes nothing.

    Check `config.uses_graph` before importing this module, so that it is not loaded when the backend is off.
    """
    if not workspace.config.uses_graph:
        return []
    try:
        backend = require_backend(workspace)
        with backend.open_briefly() as graph:
            graph.check()
            listing = graph.episodes()
    except AmemError as error:
        return [Problem(str(error), error.hint, not isinstance(error, NoAddressError))]
    outbox = current_outbox(workspace, load_deliveries(workspace.store, backend))
    surplus = outbox.compare(listing, workspace.now)
    dropped = [name for name in outbox.in_state(QUEUED) if outbox.delivery(name).due <= workspace.now]
    findings = (
        (dropped, "Entries that the graph queued but never stored", f"Check its model in its log. {_SYNC_FIX}", True),
        (surplus, "Episodes that are doubled, outdated, forgotten or purged", _SYNC_FIX, False),
        (outbox.in_state(PENDING), "Entries not yet sent to the graph", _SYNC_FIX, False),
        (outbox.in_state(MISSING), "Entries gone from the graph", "Pull, then `amem graph sync --resend`.", False),
    )
    return [Problem(f"{what}: {len(found)}.", fix, is_serious) for found, what, fix, is_serious in findings if found]
