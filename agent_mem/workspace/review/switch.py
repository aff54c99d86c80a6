"""The ways into review. While it is off, they load nothing."""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from agent_mem.errors import AmemError
from agent_mem.index.sealed_database import remove_database
from agent_mem.store.local_files import APPROVALS
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.model.markdown.draft import Files
    from agent_mem.workspace.review.held import HeldChanges


def held_by_review(workspace: Workspace) -> "HeldChanges | None":
    """Returns the changes that review holds, or None if review is off."""
    if not workspace.is_reviewed or workspace.is_for_others:
        return None
    from agent_mem.workspace.review.held import held_changes

    return held_changes(workspace)


def refuse_if_held(workspace: Workspace, targets: Collection[str], *, rejected_too: bool = True) -> None:
    """Raises AmemError if one of these ids or pinned files has a change that the user has not approved."""
    changes = held_by_review(workspace)
    for target in targets:
        if changes and (held := changes.held.get(target)) and (held.is_waiting or rejected_too):
            hint = "The user decides on it first, with `amem inbox`."
            raise AmemError(f"{target} has a change by someone else that is not approved.", hint)


def under_review(
    workspace: Workspace, operation: str, only: Collection[str] = (), files: "Files | None" = None
) -> AbstractContextManager[None]:
    """Returns the context for a write by amem, as `held.reviewing` describes it."""
    if not workspace.is_reviewed:
        # Approvals from before review was turned off would be out of date when it is turned on again.
        remove_database(workspace.store, APPROVALS)
        return nullcontext()
    from agent_mem.workspace.review.held import reviewing

    return reviewing(workspace, operation, only, files)
