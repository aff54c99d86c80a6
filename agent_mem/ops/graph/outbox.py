"""Works out which episodes to send to the graph, and which to delete from it.

The outbox is not stored. It is computed by comparing main's entries, the delivery log and the graph's list of episodes.
"""

from collections import defaultdict
from collections.abc import Sequence

from agent_mem.graph.client import Episode
from agent_mem.graph.episodes import Version, parse_version_name, version_of
from agent_mem.index.rows import Row
from agent_mem.index.scope import ANY_STATE, CURRENT, Scope, select
from agent_mem.model.locations import MAIN
from agent_mem.model.times import DAY
from agent_mem.ops.graph.delivery_log import CONFIRMED, MISSING, PENDING, QUEUED, Deliveries, Delivery
from agent_mem.workspace.workspace import Workspace

# A queued episode that is no longer wanted stays in the log this long after it is due, so that it can be deleted if it
# arrives late.
_LATE_ARRIVAL_MILLISECONDS = DAY


class Outbox:
    def __init__(self, rows: Sequence[Row], purged: set[str], deliveries: Deliveries) -> None:
        self.deliveries, self._purged = deliveries, purged
        rows = [row for row in rows if row.entry.id not in purged]
        self._versions = {row.entry.id: version_of(row.entry) for row in rows}
        named = {self._versions[row.entry.id].name: row for row in rows}
        self._forgotten = {row.entry.id for row in rows if row.entry.forgotten}
        # A superseded entry is not sent, but its existing episode stays, because the graph records when its facts end.
        self._names_to_keep = {name for name, row in named.items() if not row.entry.forgotten}
        # These entries should be in the graph. They are keyed by episode name, oldest first.
        self.wanted = {name: row for name, row in named.items() if row.entry.state in CURRENT}

    def delivery(self, name: str) -> Delivery:
        return self.deliveries.get(name, Delivery())

    def in_state(self, *states: str) -> list[str]:
        """Returns the names of the wanted episodes whose delivery is in one of `states`."""
        return [name for name in self.wanted if self.delivery(name).state in states]

    def to_remove(self) -> list[str]:
        """Returns the names of the episodes in the delivery log that should no longer be in the graph."""
        return [name for name in self.deliveries if name not in self._names_to_keep]

    def to_send(self, now: int, *, resend: bool) -> list[str]:
        """Returns the names of the episodes to send now. Retries come last, so that they do not hold up the others."""
        names = self.in_state(PENDING, QUEUED, MISSING) if resend else self.in_state(PENDING, QUEUED)
        due = [name for name in names if resend or self.delivery(name).due <= now]
        return sorted(due, key=lambda name: self.delivery(name).tries)

    def is_obsolete(self, version: Version) -> bool:
        """Whether this version of an entry should be deleted from the graph.

        A version that is unknown here, or newer than our copy, came from a teammate and is kept.
        """
        if version.name in self._names_to_keep:
            return False
        if version.id in self._purged or version.name in self.deliveries:
            return True
        ours = self._versions.get(version.id)
        if not ours:
            return False
        if version.id in self._forgotten:
            return version.stamp <= ours.stamp
        return version.stamp < ours.stamp

    def compare(self, listing: Sequence[Episode], now: int) -> list[Episode]:
        """Updates `deliveries` to match the graph's list of episodes, and returns the episodes to delete."""
        confirmed: Deliveries = {}
        teammate_stamps: dict[str, int] = defaultdict(int)
        surplus = []
        # The first of two duplicates is kept, since older servers delete a fact with the episode that first stated it.
        for episode in sorted(listing, key=lambda episode: (episode.created, episode.uuid)):
            if not (version := parse_version_name(episode.name)):
                continue
            is_obsolete = self.is_obsolete(version)
            if is_obsolete or episode.name in confirmed:
                surplus.append(episode)
            if is_obsolete or episode.name in self._names_to_keep:
                confirmed.setdefault(episode.name, Delivery(CONFIRMED, uuid=episode.uuid))
            else:
                teammate_stamps[version.id] = max(teammate_stamps[version.id], version.stamp)
        # Our version of an entry counts as delivered if a teammate has sent a newer one.
        for name, row in self.wanted.items():
            if teammate_stamps[row.entry.id] > self._versions[row.entry.id].stamp:
                confirmed.setdefault(name, Delivery(CONFIRMED))
        for name in self.deliveries.keys() - confirmed.keys():
            delivery = self.deliveries[name]
            if name in self.wanted and delivery.state == CONFIRMED:
                self.deliveries[name] = Delivery(MISSING)
            elif name not in self.wanted and (
                delivery.state != QUEUED or delivery.due + _LATE_ARRIVAL_MILLISECONDS < now
            ):
                del self.deliveries[name]
        self.deliveries |= confirmed
        return surplus


def current_outbox(workspace: Workspace, deliveries: Deliveries) -> Outbox:
    """Returns the outbox for main's entries as they are on disk now."""
    workspace.files_changed()
    return Outbox(select(workspace.index, Scope(MAIN, ANY_STATE)), workspace.store.purged_ids(), deliveries)
