"""`install` and `uninstall`: add or remove each agent's skill, slash commands, rule blocks, hooks and MCP server."""

import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from typing import NamedTuple

from agent_mem.clients import NAMES
from agent_mem.clients.client import Client
from agent_mem.errors import AmemError
from agent_mem.ops.install import client_settings, graphiti_mcp_entry, local_install, rules, select_clients
from agent_mem.ops.install.adjust_content import unseen_hint
from agent_mem.ops.install.assets import command_assets, plan_assets, skill_assets
from agent_mem.ops.install.edits import Edits, FileChange, Part
from agent_mem.ops.setup.create_store import make_store
from agent_mem.store.project.exclude import exclude_store
from agent_mem.store.project.gitignore import take_back_uncommitted_line
from agent_mem.store.project.tracked import is_tracked
from agent_mem.store.recognition import is_store
from agent_mem.store.team_hint import team_hint
from agent_mem.workspace.needs import needs
from agent_mem.workspace.workspace import Workspace

_OWN_GLOBAL = "Put --global after the command, where it means your home folder."


class Installed(NamedTuple):
    clients: list[str]
    changes: list[FileChange]
    made_store: bool
    # These are the steps that the user still has to take in each agent.
    approvals: list[str]
    dry_run: bool


class Uninstalled(NamedTuple):
    changes: list[FileChange]
    # These files keep a part of amem's, because it was there before `install` ran.
    kept: list[str]
    dry_run: bool


@needs(project_only=_OWN_GLOBAL)
def install(
    workspace: Workspace,
    clients: Sequence[str] = (),
    *,
    globally: bool = False,
    mcp: bool = False,
    force: bool = False,
    dry_run: bool = False,
    local: bool = False,
) -> Installed:
    """Sets up `clients` (names, or "all"), by default those that are detected.

    `force` replaces skill and command files that the user has edited. `local` sets them up for this user only, and
    changes no file that git tracks, now or later.
    """
    _check_one_place(globally, local)
    chosen = select_clients.named_clients(clients) or _detect_clients(workspace, globally)
    needs_store = not globally and not is_store(workspace.store.root)
    hint = team_hint(workspace.store.project) if needs_store else ""
    graph_url = _graph_url(workspace) if mcp and not globally else ""

    def plan() -> Edits:
        edits = Edits(workspace, in_home=globally, is_local=local)
        if local:
            local_install.enter(edits, chosen)
        elif edits.ledger.local_installs or edits.excluded:
            local_install.leave(edits, chosen)
        before = _keys_of_present_parts(edits)
        for client in chosen:
            client_settings.plan_hooks(edits, client)
            if mcp:
                client_settings.plan_server(edits, client)
            if graph_url:
                graphiti_mcp_entry.plan_server(edits, client, graph_url)
        plan_assets(edits, skill_assets(edits, chosen) + command_assets(edits, chosen), force=force)
        if not globally:
            rules.plan_rules(edits, chosen)
        for key in _keys_of_present_parts(edits):
            edits.ledger.added[key] = key not in before or edits.ledger.added.get(key, False)
        return edits

    if needs_store and not dry_run:
        # A trial plan raises any error now, so that a failed install does not leave a new store behind.
        plan()
        make_store(workspace, local=local)
    with _store_lock(workspace, skip=globally or dry_run):
        edits = plan()
        if local:
            local_install.warn_of_gaps(edits, chosen)
        if local and not dry_run and not is_tracked(workspace.store):
            exclude_store(workspace.store)
            take_back_uncommitted_line(workspace.store)
        changes = edits.finish(dry_run=dry_run)
    if hint := unseen_hint(edits) or hint:
        workspace.warn(hint)
    if not shutil.which("amem"):
        workspace.warn("`amem` is not on PATH, so the hooks will do nothing. Install it with pipx or `uv tool`.")
    if mcp and not find_spec("mcp"):
        workspace.warn('`amem mcp` needs the mcp extra. Install ".[mcp]" from amem\'s clone, with pipx, uv or pip.')
    approvals = [f"{client.title}: {client.approval}" for client in chosen if client.approval]
    return Installed([client.name for client in chosen], changes, needs_store, approvals, dry_run)


@needs(project_only=_OWN_GLOBAL)
def uninstall(
    workspace: Workspace,
    clients: Sequence[str] = (),
    *,
    globally: bool = False,
    everything: bool = False,
    dry_run: bool = False,
    local: bool = False,
) -> Uninstalled:
    """Undoes `install`, by default for every client. `everything` also removes what `init` and `sync` added.

    After `install --local`, or with `local`, no file that git tracks is changed.
    """
    _check_one_place(globally, local)
    chosen = select_clients.named_clients(clients) or select_clients.every_client()
    with _store_lock(workspace, skip=globally or dry_run):
        edits = Edits(workspace, in_home=globally, is_local=local or None)
        remaining_clients = [
            client for client in select_clients.every_client() if client not in chosen and _is_set_up(edits, client)
        ]
        still_needed = {edits.key(part) for part in _parts(edits, remaining_clients)}
        kept = []

        def should_remove(part: Part) -> bool:
            """Whether to remove the part. A part that stays because it predates `install` is added to `kept`."""
            if edits.key(part) in still_needed:
                return False
            if edits.seems_to_have(part) and edits.is_the_teams(part.path):
                edits.ledger.added.pop(edits.key(part), None)
                return False
            predates_install = edits.ledger.added.get(edits.key(part)) is False
            # Hooks are always removed, even if a teammate committed them, because they are what makes amem run.
            stays = predates_install and part.kind != "hooks" and not everything
            if stays and edits.seems_to_have(part):
                kept.append(edits.shown(part.path))
            return not stays

        for part in filter(should_remove, _parts(edits, chosen)):
            if part.kind == "file" and not edits.seems_to_have(part):
                if edits.ledger.written.pop(edits.key(part), None) and edits.exists(part.path):
                    workspace.warn(f"Kept {edits.shown(part.path)}, which was edited.")
                edits.ledger.added.pop(edits.key(part), None)
            elif part.kind != "block":
                edits.remove(part)
        if not globally:
            targets = rules.targets_in_use(edits, chosen)
            rules.remove_rules(edits, [target for target in targets if should_remove(target.part)])
            staying = [part for part in _parts(edits, chosen) if edits.shown(part.path) in kept]
            local_install.forget(edits, chosen, still_needed=[*_parts(edits, remaining_clients), *staying])
        return Uninstalled(edits.finish(dry_run=dry_run), list(dict.fromkeys(kept)), dry_run)


def _check_one_place(globally: bool, local: bool) -> None:
    if globally and local:
        raise AmemError("Give `local` or `globally`, not both.", "`local` is for this project only.")


def _detect_clients(workspace: Workspace, globally: bool) -> list[Client]:
    in_project = [] if globally else select_clients.clients_in_project(workspace.store.project)
    if found := in_project or select_clients.clients_in_home():
        return found
    raise AmemError("No coding agent was found.", f"Name yours: {', '.join(f'--{name}' for name in NAMES)} or --all.")


def _graph_url(workspace: Workspace) -> str:
    """Returns the Graphiti server's address, or "" if the backend is off or not set up correctly."""
    if not workspace.config.uses_graph:
        return ""
    from agent_mem.ops.graph.backend import require_backend

    try:
        return require_backend(workspace).url
    except AmemError as error:
        workspace.warn(f"The graph's server is not registered: {error} {error.hint}")
        return ""


def _store_lock(workspace: Workspace, *, skip: bool) -> AbstractContextManager[None]:
    return nullcontext() if skip or not is_store(workspace.store.root) else workspace.locked()


def _parts(edits: Edits, clients: Sequence[Client]) -> list[Part]:
    """Returns every part that amem can install for the clients, in the order for removing them.

    Servers come before hooks, because a server may have been added to the same file after the hooks.
    """
    finders = (graphiti_mcp_entry.server_part, client_settings.server_part)
    return [
        *(part for client in clients for finder in finders if (part := finder(edits, client))),
        *(part for client in clients for part in client_settings.hook_parts(edits, client)),
        *(asset.part for asset in skill_assets(edits, clients) + command_assets(edits, clients)),
        *(target.part for target in rules.targets_in_use(edits, clients) if not edits.in_home),
    ]


def _keys_of_present_parts(edits: Edits) -> list[str]:
    return [edits.key(part) for part in _parts(edits, select_clients.every_client()) if edits.seems_to_have(part)]


def _is_set_up(edits: Edits, client: Client) -> bool:
    """Whether amem's hooks are installed for the client, or its rule block if the client has no hooks."""
    if client.name in local_install.client_names(edits):
        return True
    parts = client_settings.hook_parts(edits, client) or [target.part for target in rules.targets_of([client])]
    return any(edits.seems_to_have(part) and not edits.is_the_teams(part.path) for part in parts)
