"""The outbox is not stored. It is what differs between main's entries, the delivery record and the graph's listing."""

from collections import defaultdict
from collections.abc import Sequence

from agent_mem.graph.client import Episode
from agent_mem.graph.episodes import Version, version_named, version_of
from agent_mem.index.rows import Row
from agent_mem.index.scope import ANY_STATE, CURRENT, Scope, select
from agent_mem.model.locations import MAIN
from agent_mem.model.times import DAY
from agent_mem.ops.graph.delivery_log import CONFIRMED, MISSING, PENDING, QUEUED, Deliveries, Delivery
from agent_mem.workspace.workspace import Workspace

# How long past its time we look out for a queued episode that is no longer wanted.
_WATCH_MILLISECONDS = DAY


class Outbox:
    def __init__(self, rows: Sequence[Row], purged: set[str], deliveries: Deliveries) -> None:
        self.deliveries, self._purged = deliveries, purged
        rows = [row for row in rows if row.entry.id not in purged]
        self._versions = {row.entry.id: version_of(row.entry) for row in rows}
        named = {self._versions[row.entry.id].name: row for row in rows}
        self._forgotten = {row.entry.id for row in rows if row.entry.forgotten}
        # A superseded entry is not sent, but its episode stays: the graph dates the end of its facts.
        self._may_stay = {name for name, row in named.items() if not row.entry.forgotten}
        # By the episode's name, oldest first.
        self.wanted = {name: row for name, row in named.items() if row.entry.state in CURRENT}

    def delivery(self, name: str) -> Delivery:
        return self.deliveries.get(name, Delivery())

    def in_state(self, *states: str) -> list[str]:
        return [name for name in self.wanted if self.delivery(name).state in states]

    def to_remove(self) -> list[str]:
        return [name for name in self.deliveries if name not in self._may_stay]

    def to_send(self, now: int, *, resend: bool) -> list[str]:
        """Those that have failed come last, so that they hold up no others."""
        names = self.in_state(PENDING, QUEUED, *[MISSING] * resend)
        due = [name for name in names if resend or self.delivery(name).due <= now]
        return sorted(due, key=lambda name: self.delivery(name).tries)

    def is_obsolete(self, version: Version) -> bool:
        """What is unknown here, or newer than our copy, is a teammate's and stays."""
        if version.name in self._may_stay:
            return False
        if version.id in self._purged or version.name in self.deliveries:
            return True
        ours = self._versions.get(version.id)
        return bool(ours and version.stamp < ours.stamp + (version.id in self._forgotten))

    def compare(self, listing: Sequence[Episode], now: int) -> list[Episode]:
        """Bring the record in line with the graph. Gives the episodes to delete."""
        found: Deliveries = {}
        newest: dict[str, int] = defaultdict(int)
        surplus = []
        # Of two copies the first stays, since older servers delete a fact with the episode that first stated it.
        for episode in sorted(listing, key=lambda episode: (episode.created, episode.uuid)):
            if not (version := version_named(episode.name)):
                continue
            is_obsolete = self.is_obsolete(version)
            if is_obsolete or episode.name in found:
                surplus.append(episode)
            if is_obsolete or episode.name in self._may_stay:
                found.setdefault(episode.name, Delivery(CONFIRMED, uuid=episode.uuid))
            else:
                newest[version.id] = max(newest[version.id], version.stamp)
        for name, row in self.wanted.items():
            if newest[row.entry.id] > self._versions[row.entry.id].stamp:
                found.setdefault(name, Delivery(CONFIRMED))
        for name in self.deliveries.keys() - found.keys():
            delivery = self.deliveries[name]
            if name in self.wanted and delivery.state == CONFIRMED:
                self.deliveries[name] = Delivery(MISSING)
            elif name not in self.wanted and (delivery.state != QUEUED or delivery.due + _WATCH_MILLISECONDS < now):
                del self.deliveries[name]
        self.deliveries |= found
        return surplus


def current_outbox(workspace: Workspace, deliveries: Deliveries) -> Outbox:
    workspace.files_changed()
    return Outbox(select(workspace.index, Scope(MAIN, ANY_STATE)), workspace.store.purged_ids(), deliveries)
