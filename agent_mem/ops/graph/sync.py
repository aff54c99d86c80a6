"""`graph sync` and `graph status`, and the graph's part in `commit` and `purge`."""

import time
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.graph.transport import GraphError
from agent_mem.ops.graph.backend import Backend, optional_backend, require_backend
from agent_mem.ops.graph.deliver import Courier, Progress
from agent_mem.ops.graph.delivery_log import CONFIRMED, MISSING, PENDING, QUEUED, load_deliveries, sole_deliverer
from agent_mem.ops.graph.outbox import Outbox, current_outbox
from agent_mem.store.lock import WAIT_SECONDS, StoreBusyError
from agent_mem.workspace.records import Record, record_of
from agent_mem.workspace.workspace import Workspace

_MOST_AT_COMMIT = 20
_LISTED = 20


class Unconfirmed(NamedTuple):
    # pending, queued or missing
    state: str
    tries: int
    entry: Record


class GraphStatus(NamedTuple):
    url: str
    group: str
    # Without an answer from the server, the counts are those of the last visit.
    reached: bool
    confirmed: int
    queued: int
    pending: int
    missing: int
    to_remove: int
    # The first few.
    unconfirmed: list[Unconfirmed]
    # From `graph sync`.
    sent: int | None = None
    removed: int | None = None


def graph_sync(
    workspace: Workspace, *, wait: float = 10, resend: bool = False, progress: Progress | None = None
) -> GraphStatus:
    """Deliver the whole outbox, then wait up to `wait` seconds for the server to store it.

    `resend` also sends what is queued or missing, without waiting for it to count as dropped.
    """
    backend = require_backend(workspace)
    with backend.open() as graph:
        with sole_deliverer(workspace.store, WAIT_SECONDS):
            courier = Courier(workspace, backend)
            courier.deliver(graph, resend=resend, progress=progress)
        sent, removed, refusals = courier.sent, courier.removed, courier.refusals
        deadline, pause = time.monotonic() + wait, 0.05
        while _awaits_server(courier.outbox) and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(pause, left))
            pause = min(2 * pause, 5)
            with sole_deliverer(workspace.store, WAIT_SECONDS):
                courier = Courier(workspace, backend)
                courier.remove(graph, courier.confirm(graph))
            removed += courier.removed
    if refusals := refusals or courier.refusals:
        raise AmemError(
            f"{refusals[0]} Calls refused: {len(refusals)}; sent: {sent}; removed: {removed}.",
            "Every entry is safe in .context/. Check the server's log, then run `amem graph sync` again.",
        )
    return _status(backend, courier.outbox, reached=True)._replace(sent=sent, removed=removed)


def graph_status(workspace: Workspace) -> GraphStatus:
    """How far delivery has got. It changes nothing in the graph."""
    backend = require_backend(workspace)
    outbox = current_outbox(workspace, load_deliveries(workspace.store, backend))
    try:
        with backend.open_briefly() as graph:
            outbox.compare(graph.episodes(), workspace.now)
    except GraphError as error:
        workspace.warn(f"{error} These counts are from the last visit.")
        return _status(backend, outbox, reached=False)
    return _status(backend, outbox, reached=True)


def deliver_some(workspace: Workspace) -> None:
    """After a commit, which nothing here may fail."""
    if not (backend := optional_backend(workspace)):
        return
    try:
        with sole_deliverer(workspace.store, 0):
            courier = Courier(workspace, backend)
            if not (courier.outbox.in_state(PENDING, QUEUED) or courier.outbox.to_remove()):
                return
            with backend.open_briefly() as graph:
                courier.deliver(graph, most=_MOST_AT_COMMIT)
        if courier.refusals:
            raise courier.refusals[0]
    except StoreBusyError:
        # Another delivery is under way. What it misses, the next one finds.
        return
    except (AmemError, OSError) as error:
        workspace.warn(f"{error} Memory is saved locally; `amem graph sync` delivers it later.")
        return
    if pending := len(courier.outbox.in_state(PENDING)):
        workspace.warn(f"Entries not yet sent to the graph: {pending}. `amem graph sync` sends them all.")


def remove_purged(workspace: Workspace) -> str:
    """After a purge. Gives what may still hold the text."""
    try:
        backend = require_backend(workspace)
        with backend.open() as graph, sole_deliverer(workspace.store, WAIT_SECONDS):
            courier = Courier(workspace, backend)
            courier.remove(graph, courier.confirm(graph))
        if courier.refusals:
            raise courier.refusals[0]
    except (AmemError, OSError) as error:
        workspace.warn(f"{error} Purged text may still be in the graph.")
        return "the graph, which could not be reached or refused: `amem graph sync` removes the episodes"
    if courier.outbox.to_remove():
        return "the graph, which has not stored a queued episode yet: `amem graph sync` removes it once it has"
    return "the graph's summaries of entities that other episodes mention too (the episodes are removed)"


def _awaits_server(outbox: Outbox) -> bool:
    return any(outbox.delivery(name).state == QUEUED for name in (*outbox.wanted, *outbox.to_remove()))


def _status(backend: Backend, outbox: Outbox, *, reached: bool) -> GraphStatus:
    confirmed, queued, pending, missing = map(outbox.in_state, (CONFIRMED, QUEUED, PENDING, MISSING))
    unconfirmed = [
        Unconfirmed(outbox.delivery(name).state, outbox.delivery(name).tries, record_of(outbox.wanted[name], []))
        for name in (missing + queued + pending)[:_LISTED]
    ]
    return GraphStatus(
        url=backend.url,
        group=backend.group,
        reached=reached,
        confirmed=len(confirmed),
        queued=len(queued),
        pending=len(pending),
        missing=len(missing),
        to_remove=len(outbox.to_remove()),
        unconfirmed=unconfirmed,
    )
