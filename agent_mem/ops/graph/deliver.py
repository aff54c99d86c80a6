"""One visit to the graph: confirm what has arrived, delete what should not be there, send what is due."""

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

# Is told how many episodes are sent or deleted so far, and of how many.
Progress = Callable[[int, int], None]

# The server's model takes one episode at a time, so each one ahead in its queue adds a minute to this.
_PATIENCE_MINUTES = 10
_LONGEST_PATIENCE_MINUTES = 24 * 60
_BATCH = 50
# With less time than this, a call would be cut off, and nobody would know whether it took effect.
_SPARE_SECONDS = 1.0


class Courier:
    """To be made and used under `sole_deliverer`."""

    def __init__(self, workspace: Workspace, backend: Backend) -> None:
        self._store, self._backend = workspace.store, backend
        self.outbox = current_outbox(workspace, load_deliveries(workspace.store, backend))
        self.sent = self.removed = 0
        self.refusals: list[RefusedError] = []

    def confirm(self, graph: Graph) -> list[Episode]:
        """Gives the episodes to delete."""
        surplus = self.outbox.compare(graph.episodes(), disk.now())
        self._save()
        return surplus

    def deliver(
        self, graph: Graph, *, most: int | None = None, resend: bool = False, progress: Progress | None = None
    ) -> None:
        """Deletions come first: on older servers, a fact that both versions state would go with the old one."""
        surplus = self.confirm(graph)
        names = self.outbox.to_send(disk.now(), resend=resend)
        if most is not None:
            names = names[: max(0, most - len(surplus))]

        def report() -> None:
            if progress:
                progress(self.sent + self.removed + len(self.refusals), len(surplus) + len(names))

        self.remove(graph, surplus, most, report)
        for start in range(0, len(names), _BATCH):
            self._send(graph, names[start : start + _BATCH], report)

    def remove(
        self,
        graph: Graph,
        surplus: Sequence[Episode],
        most: int | None = None,
        report: Callable[[], None] = lambda: None,
    ) -> None:
        unwanted, left = set(self.outbox.to_remove()), set(surplus)
        try:
            for episode in surplus[:most]:
                if graph.seconds_left < _SPARE_SECONDS:
                    break
                try:
                    graph.delete(episode.uuid)
                    left.discard(episode)
                    self.removed += 1
                except RefusedError as refusal:
                    self.refusals.append(refusal)
                report()
        finally:
            for name in unwanted & {episode.name for episode in surplus} - {episode.name for episode in left}:
                del self.outbox.deliveries[name]
            if surplus:
                self._save()

    def _send(self, graph: Graph, names: Sequence[str], report: Callable[[], None]) -> None:
        """They are recorded as queued first, so that neither a crash nor a lost answer sends one twice."""
        deliveries = self.outbox.deliveries
        untried = {name: self.outbox.delivery(name) for name in names}
        for ahead, (name, before) in enumerate(untried.items(), len(self.outbox.in_state(QUEUED))):
            minutes = min(_PATIENCE_MINUTES << min(before.tries, 10), _LONGEST_PATIENCE_MINUTES) + ahead
            deliveries[name] = Delivery(QUEUED, before.tries + 1, disk.now() + minutes * times.MINUTE)
        self._save()
        try:
            for name in names:
                if graph.seconds_left < _SPARE_SECONDS:
                    break
                entry, before = self.outbox.wanted[name].entry, untried.pop(name)
                # What was typed by hand has not been redacted yet.
                body = redact(body_of(entry)).text
                try:
                    graph.add(name, body, f"amem {entry.kind}", times.iso(entry.valid_from or entry.created))
                    self.sent += 1
                except RefusedError as refusal:
                    deliveries[name] = Delivery(QUEUED if before.state == QUEUED else PENDING, before.tries + 1)
                    self.refusals.append(refusal)
                report()
        finally:
            deliveries |= untried
            self._save()

    def _save(self) -> None:
        save_deliveries(self._store, self._backend, self.outbox.deliveries)
