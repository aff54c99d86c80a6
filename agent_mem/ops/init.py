"""`init`: a new store, or the missing parts of one that exists."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import moments
from agent_mem.model.encoding import decode
from agent_mem.model.front_matter import without_front_matter
from agent_mem.model.managed_block import without_block
from agent_mem.model.npm_rules import without_generated
from agent_mem.model.places import CONFIG, ROADMAP
from agent_mem.model.settings import config_template
from agent_mem.ops.change import changing
from agent_mem.ops.guards import without_secrets
from agent_mem.ops.installing import choosing
from agent_mem.ops.installing.assets import plan_assets, skill_assets
from agent_mem.ops.installing.edits import Edits, FileChange
from agent_mem.ops.installing.rules import can_take_rules, plan_rules
from agent_mem.ops.project_profile import describe_project
from agent_mem.ops.settings import config_set
from agent_mem.ops.workspace import Workspace
from agent_mem.store import disk
from agent_mem.store.head import git_dir
from agent_mem.store.ignoring import ignore_store
from agent_mem.store.project_git import in_project_index

_FOLDERS = ("system", "memory", "branches", "reflections", "archive")
_IMPORTED_RULES = "memory/imported-claude-md.md"
_CONVENTIONS = """---
description: "How code is written in this project"
limit: 5000
---

# Conventions
"""


class Initialized(NamedTuple):
    path: str
    # False when the store was there already.
    created: bool
    written: list[str]
    imported_claude_md: bool
    added_to_gitignore: bool
    commit: str | None
    # Of the skill and of rule files.
    changes: Sequence[FileChange] = ()


def init(
    workspace: Workspace, *, force: bool = False, follow_git: bool = False, clients: Sequence[str] = ()
) -> Initialized:
    """Make the store, install the skill, and sync the rule files that are found and those of `clients`.

    With `force`, add what an existing store lacks; none of its files is ever replaced.
    """
    named = choosing.named_clients(clients)
    result = make_store(workspace, force=force, follow_git=follow_git)
    if not (result.created or force or named):
        return result
    with workspace.locked():
        edits = Edits(workspace)
        plan_assets(edits, skill_assets(edits, choosing.every_client()))
        found = choosing.clients_with_rules(workspace.store.project)
        plan_rules(
            edits,
            [client for client in choosing.every_client() if client in named + found and can_take_rules(edits, client)],
        )
        return result._replace(changes=edits.finish(dry_run=False))


def make_store(workspace: Workspace, *, force: bool = False, follow_git: bool = False) -> Initialized:
    """The store alone, with no file of any agent."""
    store = workspace.store
    os.makedirs(store.root, exist_ok=True)
    with workspace.locked():
        is_new = not store.exists(CONFIG) and not store.exists(ROADMAP)
        if not is_new and follow_git:
            config_set(workspace, "branches.follow_git", True)
        if not is_new and not force:
            return Initialized(store.root, False, [], False, False, None)
        ignored = is_new and not git_dir(store) and not in_project_index(store) and ignore_store(store)
        with changing(workspace, "init") as change:
            change.subject = "init: bootstrap context"
            change.keeps_file_rules = False
            files = {CONFIG: config_template({"branches.follow_git": follow_git}), **_starting_files(workspace)}
            written = [path for path in files if not store.exists(path)]
            for path in written:
                change.draft.write(path, without_secrets(workspace, files[path]))
        for folder in _FOLDERS:
            os.makedirs(store.absolute(folder), exist_ok=True)
    return Initialized(store.root, is_new, written, _IMPORTED_RULES in written, ignored, change.commit or None)


def _starting_files(workspace: Workspace) -> dict[str, str]:
    store = workspace.store
    today = moments.day(workspace.now)
    files = {
        ROADMAP: f"# {store.name}\n\n## Goals\n\n## Milestones\n\n## Status\nInitialized: {today}\n",
        "system/project.md": describe_project(store.project),
        "system/conventions.md": _CONVENTIONS,
    }
    # Once: not again after it was pinned or forgotten.
    was_imported = any(path.endswith(_IMPORTED_RULES.removeprefix("memory")) for path in store.scan())
    if not was_imported and (rules := _claude_rules(workspace)):
        files[_IMPORTED_RULES] = f'---\ndescription: "Imported from CLAUDE.md"\n---\n\n{rules}\n'
    return files


def _claude_rules(workspace: Workspace) -> str:
    data = disk.read_bytes(os.path.join(workspace.store.project, "CLAUDE.md"))
    try:
        text = without_generated(without_block(decode(data or b"", "CLAUDE.md"), "CLAUDE.md"))
        return without_front_matter(text).strip()
    except AmemError as error:
        workspace.warn(f"{error} {error.hint} Then `amem init --force` imports it.")
        return ""
