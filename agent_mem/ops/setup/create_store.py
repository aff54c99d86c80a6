"""Creates a store's first files and its first commit."""

import os
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import limits, times
from agent_mem.model.agent_files.managed_block import without_block
from agent_mem.model.agent_files.npm_rules import without_generated
from agent_mem.model.encoding import decode_markdown
from agent_mem.model.locations import CONFIG, PRETTIER_CONFIG, PRETTIER_RULE, ROADMAP
from agent_mem.model.markdown.front_matter import without_front_matter
from agent_mem.model.settings import config_template
from agent_mem.ops.setup.config import config_set
from agent_mem.ops.setup.project_profile import describe_project
from agent_mem.store import disk
from agent_mem.store.git_dirs import git_dir
from agent_mem.store.project.exclude import exclude_store
from agent_mem.store.project.files import ProjectFiles
from agent_mem.store.project.gitignore import ignore_store
from agent_mem.store.project.repository import in_project_index
from agent_mem.store.recognition import is_store
from agent_mem.store.shared_folder import claim_folder
from agent_mem.store.store import Store
from agent_mem.workspace.transaction import changing
from agent_mem.workspace.validation import without_secrets
from agent_mem.workspace.workspace import Workspace

_FOLDERS = ("system", "memory", "branches", "reflections", "archive")
IMPORTED_RULES = "memory/imported-claude-md.md"
_CONVENTIONS = """---
description: "How code is written in this project"
limit: 5000
---

# Conventions
"""


class MadeStore(NamedTuple):
    # This is False if the store already existed.
    created: bool
    written: list[str]
    added_to_gitignore: bool
    commit: str | None


def is_new_store(store: Store) -> bool:
    """Whether the store still has to be set up: it does not exist, or it has neither a config nor a roadmap."""
    return not is_store(store.root) or not (store.exists(CONFIG) or store.exists(ROADMAP))


def make_store(
    workspace: Workspace, *, force: bool = False, follow_git: bool = False, local: bool = False
) -> MadeStore:
    """Creates the store, without touching any agent's files. `force` adds the missing files to an existing store.

    With `local`, git is told to ignore the store in `.git/info/exclude` instead of `.gitignore`.
    """
    store = workspace.store
    claim_folder(store)
    with workspace.locked():
        is_new = is_new_store(store)
        if not is_new and follow_git:
            config_set(workspace, "branches.follow_git", True)
        if not is_new and not force:
            return MadeStore(False, [], False, None)
        # In a folder shared with another tool, `claim_folder` creates the history, so it is no sign of an older store.
        has_earlier_history = bool(git_dir(store)) and store.own_names() is None
        needs_ignoring = is_new and not has_earlier_history and not in_project_index(store)
        if needs_ignoring and local:
            exclude_store(store)
        ignored = needs_ignoring and not local and ignore_store(store)
        with changing(workspace, "init") as change:
            change.subject = "init: bootstrap context"
            change.keeps_file_rules = False
            files = {CONFIG: config_template({"branches.follow_git": follow_git}), **starting_files(workspace)}
            written = [path for path in files if not store.exists(path)]
            for path in written:
                change.draft.write(path, without_secrets(workspace, files[path]))
        for folder in _FOLDERS:
            os.makedirs(store.absolute(folder), exist_ok=True)
    return MadeStore(is_new, written, ignored, change.commit or None)


def starting_files(workspace: Workspace) -> dict[str, str]:
    """Returns the text of each file that a store starts with, by path. The config is not included."""
    store = workspace.store
    today = times.day(workspace.now)
    files = {
        ROADMAP: f"# {store.name}\n\n## Goals\n\n## Milestones\n\n## Status\nInitialized: {today}\n",
        "system/project.md": describe_project(store.project),
        "system/conventions.md": _CONVENTIONS,
    }
    if is_new_store(store):
        files[PRETTIER_CONFIG] = PRETTIER_RULE
    # CLAUDE.md is imported only once. Pinning or forgetting the copy moves it, so every folder is searched for it.
    was_imported = any(path.endswith(IMPORTED_RULES.removeprefix("memory")) for path in store.scan())
    if not was_imported and (rules := _read_claude_md(workspace)):
        files[IMPORTED_RULES] = f'---\ndescription: "Imported from CLAUDE.md"\n---\n\n{rules}\n'
    return files


def _read_claude_md(workspace: Workspace) -> str:
    """Returns what the user wrote in CLAUDE.md, or "" if the file is missing or cannot be imported."""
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
