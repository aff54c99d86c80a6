"""Checks each coding agent's rule files, skill and hooks."""

import os
import shutil
import sysconfig
from collections.abc import Iterator
from contextlib import suppress

from agent_mem.clients.client import Client
from agent_mem.errors import AmemError
from agent_mem.model import times
from agent_mem.model.encoding import lenient_text
from agent_mem.ops.doctor.finding import NOTE, PROBLEM, SAFE_FIX, WARNING, Finding
from agent_mem.ops.install import client_settings, rules
from agent_mem.ops.install.assets import command_assets, plan_assets, skill_assets
from agent_mem.ops.install.edits import Edits, Part
from agent_mem.ops.install.select_clients import clients_in_project, every_client
from agent_mem.store import disk, shell
from agent_mem.store.local_files import HOOK_LOG, LAST_HOOK_FAILURE
from agent_mem.workspace.workspace import Workspace


def _edit_command(edits: Edits, path: str) -> str:
    file = os.path.join(edits.root, path)
    return shell.edit_file(file if edits.in_home else shell.path_from(edits.workspace.folder, file))


def _install_command(edits: Edits, client: Client) -> str:
    command = f"amem install --{client.name}"
    if edits.is_local:
        return f"{command} --local"
    return f"{command} --global" if edits.in_home else command


def _is_present(edits: Edits, part: Part | None) -> bool:
    with suppress(AmemError):
        return bool(part and edits.has(part))
    return False


def _clients_with_hooks(edits: Edits) -> list[Client]:
    return [client for client in every_client() if _is_present(edits, client_settings.hook_part(edits, client))]


def check_rules(workspace: Workspace) -> Iterator[Finding]:
    """Reports rule blocks that are damaged or out of date, and clients that have hooks but no block."""
    edits = Edits(workspace)
    for target in rules.targets_of(every_client()):
        try:
            # This raises an error if the file is unreadable or its block is damaged.
            edits.has(target.part)
        except AmemError as error:
            yield Finding(PROBLEM, f"{error} {error.hint}", _edit_command(edits, target.file.path))
    for target in rules.hiding_agents_md(edits):
        message = f"{target.file.path} has only amem's block, and keeps Zed from reading your AGENTS.md."
        yield Finding(WARNING, message, f"amem sync --{target.client.name}")
    rules.plan_rules(edits)
    for change in edits.finish(dry_run=True):
        yield Finding(WARNING, f"The memory in {change.path} is out of date.", SAFE_FIX)
    # In local mode, the start hook stands in for a missing block.
    for client in [] if edits.is_local else _clients_with_hooks(edits):
        with suppress(AmemError):
            if not any(edits.has(target.part) for target in rules.targets_of([client])):
                message = f"{client.title} has amem's hooks, but no rule file that tells it how to save."
                yield Finding(NOTE, message, f"amem sync --{client.name}")


def refresh_rules(workspace: Workspace) -> None:
    """Updates the rule blocks. Each file is backed up first, because someone may have typed inside its block."""
    with workspace.locked():
        edits, backup_folder = Edits(workspace), f"rules-{disk.now()}"
        rules.plan_rules(edits)
        for change in edits.finish(dry_run=True):
            old = disk.read_bytes(os.path.join(edits.root, change.path)) or b""
            disk.replace_file(workspace.store.local(f"{backup_folder}/{change.path}"), old)
        if edits.finish(dry_run=False):
            workspace.warn(f"The rule files as they were are in .context/.local/{backup_folder}.")


def _plan_skill(edits: Edits, client: Client) -> None:
    """Plans to update the client's skill and its commands, each only if installed. Files that the user edited stay."""
    for assets in (skill_assets(edits, [client]), command_assets(edits, [client])):
        if any(_is_present(edits, asset.part) for asset in assets):
            was_installed = any(edits.ledger.added.get(edits.key(asset.part)) for asset in assets)
            new = [asset.part for asset in assets if asset.text and not edits.exists(asset.part.path)]
            plan_assets(edits, assets)
            # A new file goes with `uninstall` if the others do.
            edits.ledger.added.update({edits.key(part): True for part in new if was_installed})


def check_skills(workspace: Workspace) -> Iterator[Finding]:
    """Reports skill and command files that are outdated or missing, in the project and in the home folder."""
    for in_home in (False, True):
        edits, seen = Edits(workspace, in_home=in_home), set[str]()
        for client in every_client():
            _plan_skill(edits, client)
            if paths := {change.path for change in edits.finish(dry_run=True)} - seen:
                fix = _install_command(edits, client) if in_home else SAFE_FIX
                yield Finding(WARNING, f"Files of the skill are old or missing: {', '.join(sorted(paths))}.", fix)
                seen |= paths
        for client in _clients_with_hooks(edits):
            assets = skill_assets(edits, [client])
            if assets and not any(edits.exists(asset.part.path) for asset in assets):
                yield Finding(
                    NOTE, f"{client.title} has amem's hooks, but not its skill.", _install_command(edits, client)
                )


def refresh_skills(workspace: Workspace) -> None:
    with workspace.locked():
        edits = Edits(workspace)
        for client in every_client():
            _plan_skill(edits, client)
        edits.finish(dry_run=False)


def check_hooks(workspace: Workspace) -> Iterator[Finding]:
    """Reports hooks that are missing, outdated or unable to run, and hooks that failed recently."""
    titles_with_hooks, unreadable = [], list(_unreadable_settings(Edits(workspace)))
    yield from (finding for _, finding in unreadable)
    for client in every_client():
        for in_home in (False, True):
            edits = Edits(workspace, in_home=in_home)
            if not (part := client_settings.hook_part(edits, client)) or not part.path:
                continue
            try:
                if edits.has(part):
                    titles_with_hooks.append(client.title)
                    yield from _check_installed_hooks(edits, client, part)
            except AmemError as error:
                yield Finding(PROBLEM, str(error), _edit_command(edits, part.path))
    if titles_with_hooks and not shutil.which("amem"):
        message = f"`amem` is not on PATH, so the hooks of {', '.join(dict.fromkeys(titles_with_hooks))} do nothing."
        yield Finding(PROBLEM, message, shell.add_to_path(sysconfig.get_path("scripts")))
    for client in clients_in_project(workspace.store.project):
        if client.hooks and client.title not in titles_with_hooks and client.name not in dict(unreadable):
            message = f"{client.title} has no hooks, so memory reaches it only by its rules or when it asks."
            edits = Edits(workspace)
            parts = client_settings.hook_parts(edits, client)
            is_blocked = all(edits.is_the_teams(part.path) for part in parts)
            yield Finding(NOTE, message, _install_command(Edits(workspace, in_home=is_blocked), client))
    yield from _recent_failures(workspace)


def _unreadable_settings(edits: Edits) -> Iterator[tuple[str, Finding]]:
    """Yields the client's name and a finding for each settings file that cannot be parsed."""
    for client in every_client():
        places = [client.mcp]
        if client.hook_settings:
            places.append(client.hook_settings.file)
        for place in places:
            try:
                client_settings.check_syntax(edits, client, place)
            except AmemError as error:
                path = client_settings.place_in(edits, place)
                yield client.name, Finding(PROBLEM, str(error), _edit_command(edits, path))


def _check_installed_hooks(edits: Edits, client: Client, part: Part) -> Iterator[Finding]:
    """Plans the hooks again as a dry run, and reports any warning or change that results."""
    edits.workspace.warnings.clear()
    client_settings.plan_hooks(edits, client)
    for warning in edits.workspace.warnings:
        yield Finding(WARNING, warning, _edit_command(edits, part.path))
    if edits.finish(dry_run=True):
        message = f"Some hooks in {edits.shown(part.path)} are old or missing."
        yield Finding(WARNING, message, _install_command(edits, client))


def _recent_failures(workspace: Workspace) -> Iterator[Finding]:
    path, since = workspace.store.local(HOOK_LOG), times.iso(workspace.now - 7 * times.DAY)
    lines = lenient_text(disk.read_bytes(path)).splitlines()
    if recent := [line for line in lines if line[:4].isdecimal() and line >= since]:
        message = f"Hook failures in the last 7 days: {len(recent)}."
        if last := workspace.store.load_sealed(LAST_HOOK_FAILURE).get("line"):
            message += f" The last: {last}"
        yield Finding(WARNING, message, shell.print_file(shell.path_from(workspace.folder, path)))
