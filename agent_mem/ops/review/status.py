"""`status`: the store's overview, with the check of cited code that is too slow for a snapshot."""

from agent_mem.ops.review.verify import entries_with_changed_code
from agent_mem.workspace import overview
from agent_mem.workspace.workspace import Workspace


def status(workspace: Workspace) -> overview.Status:
    """Return what the store holds, what is not yet committed, and how many entries `verify` would list."""
    return overview.status(workspace)._replace(code_changed=len(entries_with_changed_code(workspace)))
