"""`init`: creates a store, or adds the missing parts to an existing one."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.clients.client import Client
from agent_mem.model.locations import CONFIG
from agent_mem.ops.importing.source import Imported, Progress
from agent_mem.ops.install import select_clients
from agent_mem.ops.install.adjust_content import unseen_hint
from agent_mem.ops.install.assets import plan_assets, skill_assets
from agent_mem.ops.install.edits import Edits, FileChange
from agent_mem.ops.install.rules import can_take_rules, plan_rules
from agent_mem.ops.setup.create_store import IMPORTED_RULES, is_new_store, make_store, starting_files
from agent_mem.store import recovery
from agent_mem.store.shared_folder import claim_folder
from agent_mem.store.team_hint import team_hint
from agent_mem.workspace.needs import needs
from agent_mem.workspace.personal.outbox import require_writable
from agent_mem.workspace.workspace import Workspace


class Initialized(NamedTuple):
    path: str
    # This is False if the store already existed.
    created: bool
    written: list[str]
    imported_claude_md: bool
    added_to_gitignore: bool
    commit: str | None
    # These are the changes to the skill and to rule files.
    changes: Sequence[FileChange] = ()
    imports: Sequence[Imported] = ()
    dry_run: bool = False
    # If a rule file shows that the team has memory, this says how to get it.
    team_hint: str | None = None


@needs(makes_store=True)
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
    """Creates the store, installs the skill, and syncs the existing rule files and those of `clients`.

    The skill is installed for the agents that are named or found, or for all if there are none.
    `force` adds the files that an existing store lacks. No file in the store is ever replaced.
    """
    if workspace.store.is_personal:
        return _init_personal(workspace, dry_run)
    named = select_clients.named_clients(clients)
    hint = team_hint(workspace.store.project) if is_new_store(workspace.store) else ""
    result = _dry_run_result(workspace, force) if dry_run else _set_up(workspace, force, follow_git, named)
    result = result._replace(team_hint=result.team_hint or hint or None)
    for agent, is_requested in (("claude", from_claude), ("codex", from_codex)):
        if not is_requested:
            continue
        from agent_mem.ops.importing.agents.homes import import_from_agent

        imported = import_from_agent(
            workspace, agent, copies_claude_md=result.imported_claude_md, dry_run=dry_run, progress=progress
        )
        result = result._replace(imports=[*result.imports, imported])
    return result


def _init_personal(workspace: Workspace, dry_run: bool) -> Initialized:
    written = [] if workspace.store.exists(CONFIG) else [CONFIG]
    if not dry_run:
        require_writable(workspace)
    return Initialized(workspace.store.root, bool(written), written, False, False, None, dry_run=dry_run)


def _dry_run_result(workspace: Workspace, force: bool) -> Initialized:
    store = workspace.store
    paths = (CONFIG, *starting_files(workspace)) if is_new_store(store) or force else ()
    written = [path for path in paths if not store.exists(path)]
    return Initialized(store.root, is_new_store(store), written, IMPORTED_RULES in written, False, None, dry_run=True)


def _set_up(workspace: Workspace, force: bool, follow_git: bool, named: list[Client]) -> Initialized:
    """Creates the store and the agents' files. If an earlier `init` was interrupted, this finishes it."""
    store = workspace.store
    claim_folder(store)
    with workspace.locked():
        force = force or recovery.is_unfinished(store, "init")
        if is_new_store(store):
            recovery.begin(store, "init")
        created, written, ignored, commit = make_store(workspace, force=force, follow_git=follow_git)
        result = Initialized(store.root, created, written, IMPORTED_RULES in written, ignored, commit)
        if not (result.created or force or named):
            return result
        edits = Edits(workspace)
        in_use = [*named, *select_clients.clients_in_project(store.project)]
        plan_assets(edits, skill_assets(edits, in_use or select_clients.every_client()))
        detected = select_clients.clients_with_rules(workspace.store.project)
        wanted = [client for client in select_clients.every_client() if client in named or client in detected]
        plan_rules(edits, [client for client in wanted if can_take_rules(edits, client)])
        changes = edits.finish(dry_run=False)
        recovery.end(store, "init")
        return result._replace(changes=changes, team_hint=unseen_hint(edits))
