"""The part of a purge that reaches the versions that review has approved."""

from agent_mem.index.approvals import changing_approvals, has_approvals
from agent_mem.model.secrets.purge_text import Erasure
from agent_mem.store.store import Store


def erase_approved(store: Store, erasure: Erasure) -> None:
    """Erases from the approved versions of held changes. The others follow the files. The caller holds the lock."""
    if not has_approvals(store):
        return
    with changing_approvals(store) as approvals:
        for target in approvals.held():
            approved = approvals.approved(target)
            if isinstance(approved, bytes):
                approvals.set_approved(target, erasure.from_file(target, approved, thorough=True))
            elif approved and any(erasure.holds_secret(copy.entry) for copy in approved.values()):
                approvals.set_approved(target, {})
        approvals.compare_again()
