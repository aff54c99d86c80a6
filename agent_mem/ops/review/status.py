"""`status`: the store's overview, with the counts that are too slow for a snapshot."""

from agent_mem.ops.review.verify import entries_with_changed_code
from agent_mem.store.local.learning import Progress
from agent_mem.workspace import overview
from agent_mem.workspace.inbox import current_items
from agent_mem.workspace.workspace import Workspace


def status(workspace: Workspace) -> overview.Status:
    """Return what the store holds, what is not yet committed, and how much `verify` and `inbox` would list."""
    return overview.status(workspace)._replace(
        code_changed=len(entries_with_changed_code(workspace)),
        inbox=len(current_items(workspace)),
        judge_failure=Progress(workspace.store).failure or None,
    )
