"""Implements `graph sync` and `graph status`, and updates the graph after `commit` and `purge`."""

import time
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.graph.transport import GraphError
from agent_mem.ops.graph.backend import Backend, optional_backend, require_backend
from agent_mem.ops.graph.deliver import DeliveryRound, Progress
from agent_mem.ops.graph.delivery_log import CONFIRMED, MISSING, PENDING, QUEUED, delivery_lock, load_deliveries
from agent_mem.ops.graph.outbox import Outbox, current_outbox
from agent_mem.store.lock import WAIT_SECONDS, StoreBusyError
from agent_mem.workspace.records import Record, record_of
from agent_mem.workspace.workspace import Workspace

_MAX_EPISODES_PER_COMMIT = 20
_MAX_LISTED = 20


class Unconfirmed(NamedTuple):
    # The state is "pending", "queued" or "missing".
    state: str
    tries: int
    entry: Record


class GraphStatus(NamedTuple):
    url: str
    group: str
    # If the server was not reached, the counts come from the delivery log alone.
    reached: bool
    confirmed: int
    queued: int
    pending: int
    missing: int
    to_remove: int
    # Only the first few unconfirmed entries are listed.
    unconfirmed: list[Unconfirmed]
    # Only `graph sync` sets these two counts.
    sent: int | None = None
    removed: int | None = None


def graph_sync(
    workspace: Workspace, *, wait: float = 10, resend: bool = False, progress: Progress | None = None
) -> GraphStatus:
    """Delivers the whole outbox, then waits up to `wait` seconds for the server to store it.

    `resend` also sends the missing episodes, and the queued ones that do not yet count as dropped.
    """
    backend = require_backend(workspace)
    with backend.open() as graph:
        with delivery_lock(workspace.store, WAIT_SECONDS):
            delivery = DeliveryRound(workspace, backend)
            delivery.deliver(graph, resend=resend, progress=progress)
        sent, removed, refusals = delivery.sent, delivery.removed, delivery.refusals
        deadline, pause = time.monotonic() + wait, 0.05
        while _has_queued_episodes(delivery.outbox) and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(pause, left))
            pause = min(2 * pause, 5)
            with delivery_lock(workspace.store, WAIT_SECONDS):
                delivery = DeliveryRound(workspace, backend)
                delivery.remove(graph, delivery.confirm(graph))
            removed += delivery.removed
    if refusals := refusals or delivery.refusals:
        raise AmemError(
            f"{refusals[0]} Calls refused: {len(refusals)}; sent: {sent}; removed: {removed}.",
            "Every entry is safe in .context/. Check the server's log, then run `amem graph sync` again.",
        )
    return _status(backend, delivery.outbox, reached=True)._replace(sent=sent, removed=removed)


def graph_status(workspace: Workspace) -> GraphStatus:
    """Returns how many entries are in each state of delivery. It changes nothing in the graph."""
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
    """Delivers a few episodes after a commit. Errors become warnings, because they must not fail the commit."""
    if not (backend := optional_backend(workspace)):
        return
    try:
        with delivery_lock(workspace.store, 0):
            delivery = DeliveryRound(workspace, backend)
            if not (delivery.outbox.in_state(PENDING, QUEUED) or delivery.outbox.to_remove()):
                return
            with backend.open_briefly() as graph:
                delivery.deliver(graph, limit=_MAX_EPISODES_PER_COMMIT)
        if delivery.refusals:
            raise delivery.refusals[0]
    except StoreBusyError:
        # Another process is delivering. The next delivery will send anything that it misses.
        return
    except (AmemError, OSError) as error:
        workspace.warn(f"{error} Memory is saved locally; `amem graph sync` delivers it later.")
        return
    if pending := len(delivery.outbox.in_state(PENDING)):
        workspace.warn(f"Entries not yet sent to the graph: {pending}. `amem graph sync` sends them all.")


def remove_purged(workspace: Workspace) -> str:
    """Deletes the episodes of purged entries. Returns a description of where the graph may still hold their text."""
    try:
        backend = require_backend(workspace)
        with backend.open() as graph, delivery_lock(workspace.store, WAIT_SECONDS):
            delivery = DeliveryRound(workspace, backend)
            delivery.remove(graph, delivery.confirm(graph))
        if delivery.refusals:
            raise delivery.refusals[0]
    except (AmemError, OSError) as error:
        workspace.warn(f"{error} Purged text may still be in the graph.")
        return "the graph, which could not be reached or refused: `amem graph sync` removes the episodes"
    if delivery.outbox.to_remove():
        return "the graph, which has not stored a queued episode yet: `amem graph sync` removes it once it has"
    return "the graph's summaries of entities that other episodes mention too (the episodes are removed)"


def _has_queued_episodes(outbox: Outbox) -> bool:
    return any(outbox.delivery(name).state == QUEUED for name in (*outbox.wanted, *outbox.to_remove()))


def _status(backend: Backend, outbox: Outbox, *, reached: bool) -> GraphStatus:
    confirmed, queued, pending, missing = map(outbox.in_state, (CONFIRMED, QUEUED, PENDING, MISSING))
    unconfirmed = [
        Unconfirmed(outbox.delivery(name).state, outbox.delivery(name).tries, record_of(outbox.wanted[name], []))
        for name in (missing + queued + pending)[:_MAX_LISTED]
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
