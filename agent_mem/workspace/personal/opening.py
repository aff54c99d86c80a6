"""Opens the personal store beside a project's, and finds the project's private entries in it."""

import os
import re

from agent_mem.model.locations import CONFIG, MAIN, PRIVATE, place_of, private_folder_of
from agent_mem.model.settings import PERSONAL_CONFIG
from agent_mem.store.personal import personal_store
from agent_mem.workspace.workspace import Workspace


def personal_workspace(workspace: Workspace) -> Workspace:
    """Returns the workspace of the personal store, which may not exist yet. It closes along with `workspace`."""
    if workspace.store.is_personal:
        return workspace
    if not workspace.personal:
        workspace.personal = Workspace(
            personal_store(workspace.store.project), workspace.folder, MAIN, workspace.caller
        )
        workspace.personal.warnings = workspace.warnings
    return workspace.personal


def create_personal_store(personal: Workspace) -> None:
    """Makes the personal store unless it exists."""
    if personal.store.exists(CONFIG):
        return
    from agent_mem.workspace.transaction import changing

    os.makedirs(personal.store.root, mode=0o700, exist_ok=True)
    with changing(personal, "init") as change:
        change.subject = "init: personal store"
        if not change.draft.exists(CONFIG):
            change.draft.write(CONFIG, PERSONAL_CONFIG)


def private_folders(workspace: Workspace) -> list[str] | None:
    """Returns the personal store's folders that belong to the workspace's project, or None if it has no others."""
    folders = {private_folder_of(place_of(path).home) for path in personal_workspace(workspace).index.files} - {""}
    if not folders:
        return None
    from agent_mem.store.project.keys import project_keys

    keys = set(project_keys(workspace.store))
    own = sorted(folder for folder in folders if keys.intersection(folder.rstrip("/").split(".")[1:]))
    return None if len(own) == len(folders) else own


def private_home(workspace: Workspace, home: str) -> str:
    """Returns the place in the personal store of this project's private entries that would otherwise go to `home`."""
    from agent_mem.store.project.keys import project_keys

    checkout, project = workspace.store.checkout, workspace.store.project
    folder = checkout.main_root if checkout and checkout.root == project else project
    name = re.sub(r"[^a-z0-9]+", "-", os.path.basename(folder).lower()).strip("-")[:40] or "project"
    return f"{PRIVATE}{'.'.join((name, *project_keys(workspace.store)))}/{home.removeprefix('memory/')}"
