"""Checks the store's own history, and how the project's repository tracks or ignores the store."""

import os
from collections.abc import Iterator

from agent_mem.model.locations import PRETTIER_CONFIG
from agent_mem.ops.doctor.finding import NOTE, PROBLEM, SAFE_FIX, WARNING, Finding
from agent_mem.store.git_dirs import git_dir
from agent_mem.store.history.damage import find_damage
from agent_mem.store.history.unfinished import unfinished
from agent_mem.store.project import tracking
from agent_mem.store.project.repository import visible_to_project
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.lost_entries import find_losses
from agent_mem.workspace.outside_edits import named_ids
from agent_mem.workspace.transaction import changing
from agent_mem.workspace.workspace import Workspace


def check_history(workspace: Workspace) -> Iterator[Finding]:
    store = workspace.store
    if not git_dir(store) and not is_tracked(store):
        yield Finding(WARNING, "The store has no history, so there is nothing to undo or push.", "amem commit")
    # No lock is held, so another process's repacking can look like damage for a moment. A second check rules that out.
    if find_damage(store) and (damage := find_damage(store)):
        yield Finding(PROBLEM, f"The store's history is damaged ({damage}).", SAFE_FIX)
    if state := unfinished(store):
        yield Finding(PROBLEM, f"The store's history is in the middle of a {state.kind}.", "amem resolve")


def check_tracking(workspace: Workspace) -> Iterator[Finding]:
    """Reports a store that the project's git neither ignores nor tracks properly, and what a tracked store has lost."""
    store = workspace.store
    if not tracking.holder_of(store):
        return
    if not is_tracked(store):
        if visible_to_project(store):
            message = "The project's git does not ignore .context/, and `git add` would record it as an empty link."
            message += " To share it instead: `amem track --enable`."
            if os.path.islink(store.root):
                message = "The project's git does not ignore the link .context. amem refuses a link that git tracks."
            yield Finding(WARNING, message, "amem track --disable")
    elif tracking.has_git() and not tracking.registered_driver(store):
        message = "The project tracks the store, but this clone has no merge driver, so merges can leave markers."
        yield Finding(WARNING, message, "amem track --enable")
    elif tracking.has_git() and not store.exists(PRETTIER_CONFIG):
        yield Finding(NOTE, "Nothing keeps prettier from rewriting the tracked store.", "amem track --enable")
    if is_tracked(store) and not find_damage(store):
        yield from _check_losses(workspace)


def _check_losses(workspace: Workspace) -> Iterator[Finding]:
    """Reports files and entries that are missing from a tracked store, but are still in the store's own history."""
    losses = find_losses(workspace)
    for path in losses.files:
        message = f".context/{path} is gone, and git never got it. The store's history has a copy to put back."
        yield Finding(PROBLEM, message, SAFE_FIX)
    if ids := [lost.entry.id for lost in losses.entries]:
        message = f"Neither the files nor git have {named_ids(ids)}. The store's history has a copy."
        yield Finding(WARNING, message, f"amem restore {' '.join(ids[:50])}")


def restore_lost_files(workspace: Workspace) -> None:
    """Restores, from the store's own history, the missing files that the project's git never received."""
    with changing(workspace, "restore") as change:
        change.subject, change.keeps_file_rules = "restore: files that git never got", False
        for path, data in find_losses(workspace).files.items():
            change.draft.write(path, data)
