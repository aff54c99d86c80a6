"""The part of a purge that reaches the versions that review has approved."""

from agent_mem.index.approvals import changing_approvals, has_approvals
from agent_mem.model.secrets.purge_text import Erasure
from agent_mem.store.local.purge_digests import purged_text_in
from agent_mem.store.store import Store


def erase_approved(store: Store, erasure: Erasure) -> None:
    """Erases from the approved versions. The caller holds the lock, and has compared them with the erased files."""
    if not has_approvals(store):
        return

    def with_known_secrets(text: str) -> list[Erasure]:
        # A teammate's purge names no text, but this store has recorded what it replaced.
        return [erasure, *(Erasure((), secret) for secret in purged_text_in(store, text))]

    with changing_approvals(store) as approvals:
        held, pinned = approvals.held(), approvals.pinned()
        for path, data in pinned.items():
            for one in with_known_secrets(data.decode(errors="replace")):
                data = one.from_file(path, data, thorough=True)
            if data != pinned[path]:
                approvals.set_approved(path, data)
        # Any other approved entry is the same as the one in the files.
        for target in held.keys() - pinned.keys():
            entries = [copy.entry for copy in approvals.copies(target).values()]
            if any(one.holds_secret(entry) for entry in entries for one in with_known_secrets(entry.wording)):
                approvals.set_approved(target, {})
        approvals.compare_again()
