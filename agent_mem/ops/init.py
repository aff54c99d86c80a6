"""`init`: a new store, or the missing parts of one that exists."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.clients.client import Client
from agent_mem.errors import AmemError
from agent_mem.model import limits, moments
from agent_mem.model.encoding import decode_markdown
from agent_mem.model.front_matter import without_front_matter
from agent_mem.model.managed_block import without_block
from agent_mem.model.npm_rules import without_generated
from agent_mem.model.places import CONFIG, PRETTIER_CONFIG, PRETTIER_RULE, ROADMAP
from agent_mem.model.settings import config_template
from agent_mem.ops.change import changing
from agent_mem.ops.guards import without_secrets
from agent_mem.ops.importing.source import Imported, Progress
from agent_mem.ops.installing import choosing
from agent_mem.ops.installing.assets import plan_assets, skill_assets
from agent_mem.ops.installing.edits import Edits, FileChange
from agent_mem.ops.installing.rules import can_take_rules, plan_rules
from agent_mem.ops.project_profile import describe_project
from agent_mem.ops.settings import config_set
from agent_mem.ops.workspace import Workspace
from agent_mem.store import disk, recovery
from agent_mem.store.head import git_dir
from agent_mem.store.ignoring import ignore_store
from agent_mem.store.project_files import ProjectFiles
from agent_mem.store.project_git import in_project_index
from agent_mem.store.recognition import is_store
from agent_mem.store.shared_folder import claim_folder
from agent_mem.store.store import Store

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
    imports: Sequence[Imported] = ()
    dry_run: bool = False


def init(
    workspace: Workspace,
    *,
    force: bool = False,
    follow_git: bool = False,
    clients: Sequence[str] = (),
    from_claude: bool = False,
    from_codex: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Initialized:
    """Make the store, install the skill, and sync the rule files that are found and those of `clients`.

    With `force`, add what an existing store lacks; none of its files is ever replaced.
    """
    named = choosing.named_clients(clients)
    result = _planned(workspace, force) if dry_run else _set_up(workspace, force, follow_git, named)
    for agent in ["claude"] * from_claude + ["codex"] * from_codex:
        from agent_mem.ops.importing.agents import import_from_agent

        imported = import_from_agent(
            workspace, agent, copies_claude_md=result.imported_claude_md, dry_run=dry_run, progress=progress
        )
        result = result._replace(imports=[*result.imports, imported])
    return result


def _planned(workspace: Workspace, force: bool) -> Initialized:
    store = workspace.store
    paths = (CONFIG, *_starting_files(workspace)) if _is_new(store) or force else ()
    written = [path for path in paths if not store.exists(path)]
    return Initialized(store.root, _is_new(store), written, _IMPORTED_RULES in written, False, None, dry_run=True)


def _set_up(workspace: Workspace, force: bool, follow_git: bool, named: list[Client]) -> Initialized:
    store = workspace.store
    claim_folder(store)
    with workspace.locked():
        force = force or recovery.is_owed(store, "init")
        if _is_new(store):
            recovery.begin(store, "init")
        result = make_store(workspace, force=force, follow_git=follow_git)
        if not (result.created or force or named):
            return result
        edits = Edits(workspace)
        plan_assets(edits, skill_assets(edits, choosing.every_client()))
        found = choosing.clients_with_rules(workspace.store.project)
        plan_rules(
            edits,
            [client for client in choosing.every_client() if client in named + found and can_take_rules(edits, client)],
        )
        changes = edits.finish(dry_run=False)
        recovery.end(store, "init")
        return result._replace(changes=changes)


def _is_new(store: Store) -> bool:
    return not is_store(store.root) or not (store.exists(CONFIG) or store.exists(ROADMAP))


def make_store(workspace: Workspace, *, force: bool = False, follow_git: bool = False) -> Initialized:
    """The store alone, with no file of any agent."""
    store = workspace.store
    claim_folder(store)
    with workspace.locked():
        is_new = _is_new(store)
        if not is_new and follow_git:
            config_set(workspace, "branches.follow_git", True)
        if not is_new and not force:
            return Initialized(store.root, False, [], False, False, None)
        # A store in another tool's folder has its history already.
        has_past = bool(git_dir(store)) and store.own_names() is None
        ignored = is_new and not has_past and not in_project_index(store) and ignore_store(store)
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
    if _is_new(store):
        files[PRETTIER_CONFIG] = PRETTIER_RULE
    # Once: not again after it was pinned or forgotten.
    was_imported = any(path.endswith(_IMPORTED_RULES.removeprefix("memory")) for path in store.scan())
    if not was_imported and (rules := _claude_rules(workspace)):
        files[_IMPORTED_RULES] = f'---\ndescription: "Imported from CLAUDE.md"\n---\n\n{rules}\n'
    return files


def _claude_rules(workspace: Workspace) -> str:
    file = os.path.join(workspace.store.project, "CLAUDE.md")
    if not os.path.isfile(file):
        return ""
    if not ProjectFiles(workspace.store.project).resolved("CLAUDE.md"):
        workspace.warn("CLAUDE.md leads out of the project by a symbolic link, so it is not imported.")
        return ""
    try:
        limits.check_size("CLAUDE.md", os.path.getsize(file), limits.FILE_BYTES)
        data = disk.read_bytes(file)
        text = without_generated(without_block(decode_markdown(data or b"", "CLAUDE.md"), "CLAUDE.md"))
        return without_front_matter(text).strip()
    except AmemError as error:
        workspace.warn(f"{error} {error.hint} Then `amem init --force` imports it.")
        return ""
