"""The ways into review. While it is off, they load nothing."""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from agent_mem.index.sealed_database import remove_database
from agent_mem.store.local_files import APPROVALS
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.workspace.review.held import HeldChanges


def held_by_review(workspace: Workspace) -> "HeldChanges | None":
    """Returns the changes that review holds, or None if review is off."""
    if not workspace.is_reviewed or workspace.is_for_others:
        return None
    from agent_mem.workspace.review.held import held_changes

    return held_changes(workspace)


def under_review(workspace: Workspace, operation: str, only: Collection[str] = ()) -> AbstractContextManager[None]:
    """Returns the context for a write by amem, as `held.reviewing` describes it."""
    if not workspace.is_reviewed:
        # Approvals from before review was turned off would be out of date when it is turned on again.
        remove_database(workspace.store, APPROVALS)
        return nullcontext()
    from agent_mem.workspace.review.held import reviewing

    return reviewing(workspace, operation, only)
