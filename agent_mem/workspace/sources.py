"""What this user's agent reads: the project's memory as far as the user lets it in, and the user's own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from agent_mem.errors import AmemError
from agent_mem.index.index import Index
from agent_mem.index.scope import Scope
from agent_mem.index.sources import Sources
from agent_mem.model.locations import MAIN
from agent_mem.store.local_files import PERSONAL_OUTBOX
from agent_mem.store.personal import has_personal_store
from agent_mem.workspace.review.switch import held_by_review
from agent_mem.workspace.workspace import Workspace


def sources_for(
    workspace: Workspace, scope: Scope, *, with_personal: bool = True, with_hidden: bool = False
) -> Sources:
    """Returns the indexes to read, each with its part of `scope`. A held change is replaced by the approved version."""
    _deliver_once(workspace)
    held = held_by_review(workspace)
    hidden = [] if with_hidden else workspace.hidden_ids()
    own = scope._replace(withheld_ids=hidden)
    if workspace.store.is_personal and workspace.serves_project:
        from agent_mem.workspace.personal.opening import private_folders

        own = own._replace(private_folders=private_folders(workspace))
    parts = [(workspace.index, own)]
    if held:
        parts = [(workspace.index, own._replace(withheld_ids=[*hidden, *held.ids], withheld_paths=held.paths))]
        parts += [(held.stand_ins, own)] if held.stand_ins else []
    if with_personal and not (workspace.store.is_personal or workspace.is_for_others):
        parts += _personal_parts(workspace, scope._replace(branch=scope.branch and MAIN, withheld_ids=hidden))
    return Sources(parts)


def _deliver_once(workspace: Workspace) -> None:
    """Delivers the waiting personal entries. That takes the locks, which closes any index that was handed out."""
    if workspace.has_tried_delivery or workspace.store.is_personal or workspace.is_for_others:
        return
    workspace.has_tried_delivery = True
    if os.path.exists(workspace.store.local(PERSONAL_OUTBOX)):
        from agent_mem.workspace.personal.outbox import deliver

        deliver(workspace)


def _personal_parts(workspace: Workspace, scope: Scope) -> list[tuple[Index, Scope]]:
    parts = []
    if os.path.exists(workspace.store.local(PERSONAL_OUTBOX)):
        from agent_mem.workspace.personal.outbox import waiting_entries, waiting_index

        if entries := waiting_entries(workspace):
            parts.append((waiting_index(workspace, entries), scope))
            replaced = filter(None, (entry.supersedes for entry in entries))
            scope = scope._replace(withheld_ids=[*scope.withheld_ids, *replaced])
    with readable_personal(workspace) as personal:
        if personal:
            from agent_mem.workspace.personal.opening import private_folders

            parts.append((personal.index, scope._replace(private_folders=private_folders(workspace))))
    return parts


@contextmanager
def readable_personal(workspace: Workspace) -> Iterator[Workspace | None]:
    """Yields the personal store's workspace if there is one. Trouble with it must not stop the work in a project."""
    if workspace.store.is_personal or workspace.is_for_others or not has_personal_store():
        yield None
        return
    from agent_mem.workspace.personal.opening import personal_workspace

    try:
        yield personal_workspace(workspace)
    except (AmemError, OSError) as error:
        workspace.warn(f"Your personal memory is left out: {error}")
