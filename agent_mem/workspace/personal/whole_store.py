"""Points an operation at the whole personal store, as `--global` does."""

import os

from agent_mem.store.locate import existing_folder, find_store, personal_store_at
from agent_mem.store.personal import has_personal_store
from agent_mem.workspace.needs import needs_of
from agent_mem.workspace.personal.outbox import deliver, require_writable
from agent_mem.workspace.runner import run
from agent_mem.workspace.workspace import Workspace


def open_personal(folder: str | os.PathLike[str], branch: str | None, operation: object) -> Workspace:
    """Makes the workspace, and the store too unless the operation does that itself."""
    folder, needs = existing_folder(folder), needs_of(operation)
    if store := find_store(folder):
        # An entry that a sandbox left waiting in this project must not miss a `push --global`.
        run(Workspace(store, folder), deliver)
    workspace = Workspace(personal_store_at(folder), folder, branch)
    workspace.serves_project = False
    if not (has_personal_store() or needs.makes_store or needs.project_only):
        require_writable(workspace)
    return workspace
