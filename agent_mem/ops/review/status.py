"""`status`: the store's overview, with the counts that are too slow for a snapshot."""

from agent_mem.model import times
from agent_mem.model.settings import AUTO_SHARE_SETTING
from agent_mem.ops.importing.own_bullets import undated_bullets
from agent_mem.ops.review.verify import entries_with_changed_code
from agent_mem.ops.share.distance import distance
from agent_mem.store.local.learning import Progress
from agent_mem.store.local.remote_contact import last_contact
from agent_mem.workspace import overview
from agent_mem.workspace.inbox import current_items
from agent_mem.workspace.workspace import Workspace


def status(workspace: Workspace) -> overview.Status:
    """Return what the store holds, what is not yet committed, and how much `verify` and `inbox` would list.

    It also says how far the store is from its remote, which it contacts only if `share.auto` is on.
    """
    if workspace.config.flag(AUTO_SHARE_SETTING):
        from agent_mem.ops.share.auto import fetch_for_status

        fetch_for_status(workspace)
    contact = last_contact(workspace.store)
    ahead, behind = distance(workspace.store)
    state = overview.status(workspace)
    return state._replace(
        code_changed=len(entries_with_changed_code(workspace)),
        inbox=len(current_items(workspace)),
        judge_failure=Progress(workspace.store).failure or None,
        ahead=ahead,
        behind=behind,
        remote_answered=times.iso(contact.answered) if contact.answered else None,
        share_failure=contact.newest_failure or None,
        undated=undated_bullets(workspace, state.entries) or None,
    )
