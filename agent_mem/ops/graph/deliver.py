"""Delivers the outbox to the graph: confirms stored episodes, deletes unwanted ones, and sends those that are due."""

from collections.abc import Callable, Sequence

from agent_mem.graph.client import Episode, Graph
from agent_mem.graph.episodes import body_of
from agent_mem.graph.transport import RefusedError
from agent_mem.model import times
from agent_mem.model.secrets.redaction import redact
from agent_mem.ops.graph.backend import Backend
from agent_mem.ops.graph.delivery_log import PENDING, QUEUED, Delivery, load_deliveries, save_deliveries
from agent_mem.ops.graph.outbox import current_outbox
from agent_mem.store import disk
from agent_mem.workspace.workspace import Workspace

# The callback receives how many episodes have been sent, deleted or refused so far, and the total.
Progress = Callable[[int, int], None]

# A queued episode that is not stored within this time is sent again. The time doubles with each try. The server's model
# processes one episode at a time, so each episode ahead in its queue adds a minute.
_RETRY_MINUTES = 10
_MAX_RETRY_MINUTES = 24 * 60
_BATCH_SIZE = 50
# No call starts with less time left than this. If it timed out, we would not know whether it took effect.
_MIN_SECONDS_LEFT = 1.0


class DeliveryRound:
    """One round of delivery, with counts of what it did. Create and use it only while holding `delivery_lock`."""

    def __init__(self, workspace: Workspace, backend: Backend) -> None:
        self._store, self._backend = workspace.store, backend
        self.outbox = current_outbox(workspace, load_deliveries(workspace.store, backend))
        self.sent = self.removed = 0
        self.refusals: list[RefusedError] = []

    def confirm(self, graph: Graph) -> list[Episode]:
        """Updates the delivery log from the graph's list of episodes, and returns the episodes to delete."""
        surplus = self.outbox.compare(graph.episodes(), disk.now())
        self._save()
        return surplus

    def deliver(
        self, graph: Graph, *, limit: int | None = None, resend: bool = False, progress: Progress | None = None
    ) -> None:
        """Deletes and sends episodes, up to `limit` in total.

        Deletions come first. On older servers, deleting an entry's old version afterwards would also delete the facts
        that both versions state.
        """
        surplus = self.confirm(graph)
        names = self.outbox.to_send(disk.now(), resend=resend)
        if limit is not None:
            names = names[: max(0, limit - len(surplus))]

        def report() -> None:
            if progress:
                progress(self.sent + self.removed + len(self.refusals), len(surplus) + len(names))

        self.remove(graph, surplus, limit, report)
        for start in range(0, len(names), _BATCH_SIZE):
            self._send(graph, names[start : start + _BATCH_SIZE], report)

    def remove(
        self,
        graph: Graph,
        surplus: Sequence[Episode],
        limit: int | None = None,
        report: Callable[[], None] = lambda: None,
    ) -> None:
        """Deletes up to `limit` of the `surplus` episodes, and drops the unwanted ones from the delivery log."""
        unwanted, remaining = set(self.outbox.to_remove()), set(surplus)
        try:
            for episode in surplus[:limit]:
                if graph.seconds_left < _MIN_SECONDS_LEFT:
                    break
                try:
                    graph.delete(episode.uuid)
                    remaining.discard(episode)
                    self.removed += 1
                except RefusedError as refusal:
                    self.refusals.append(refusal)
                report()
        finally:
            deleted = {episode.name for episode in surplus} - {episode.name for episode in remaining}
            for name in unwanted & deleted:
                del self.outbox.deliveries[name]
            if surplus:
                self._save()

    def _send(self, graph: Graph, names: Sequence[str], report: Callable[[], None]) -> None:
        """Sends a batch of episodes.

        They are logged as queued before they are sent, so that neither a crash nor a lost reply makes us send one
        twice.
        """
        deliveries = self.outbox.deliveries
        untried = {name: self.outbox.delivery(name) for name in names}
        for ahead, (name, before) in enumerate(untried.items(), len(self.outbox.in_state(QUEUED))):
            backoff = _RETRY_MINUTES << min(before.tries, 10)
            minutes = min(backoff, _MAX_RETRY_MINUTES) + ahead
            deliveries[name] = Delivery(QUEUED, before.tries + 1, disk.now() + minutes * times.MINUTE)
        self._save()
        try:
            for name in names:
                if graph.seconds_left < _MIN_SECONDS_LEFT:
                    break
                entry, before = self.outbox.wanted[name].entry, untried.pop(name)
                # Text that was edited by hand has not been redacted yet.
                body = redact(body_of(entry)).text
                try:
                    graph.add(name, body, f"amem {entry.kind}", times.iso(entry.valid_from or entry.created))
                    self.sent += 1
                except RefusedError as refusal:
                    deliveries[name] = Delivery(QUEUED if before.state == QUEUED else PENDING, before.tries + 1)
                    self.refusals.append(refusal)
                report()
        finally:
            # The episodes that were never tried go back to their earlier state.
            deliveries |= untried
            self._save()

    def _save(self) -> None:
        save_deliveries(self._store, self._backend, self.outbox.deliveries)
