"""Enters and leaves the mode of `install --local`, in which amem leaves no trace in the project's git."""

from collections.abc import Sequence

from agent_mem.clients.client import Client
from agent_mem.ops.install import client_settings, rules
from agent_mem.ops.install.edits import Edits, Part
from agent_mem.ops.install.select_clients import every_client
from agent_mem.store.project.repository import in_project_index


def client_names(edits: Edits) -> list[str]:
    """Returns the clients that were set up with `--local` in this worktree."""
    return edits.ledger.local_installs.get(edits.ledger.section, [])


def enter(edits: Edits, clients: Sequence[Client]) -> None:
    edits.ledger.local_installs[edits.ledger.section] = sorted({*client_names(edits), *(c.name for c in clients)})


def leave(edits: Edits, clients: Sequence[Client]) -> None:
    """Ends the mode, and plans to remove the clients' personal hooks and blocks, which the usual ones replace."""
    edits.ledger.local_installs.clear()
    for part in _personal_parts(edits, clients):
        if edits.ledger.added.get(edits.key(part)):
            edits.remove(part)
    _exclude_only(edits, _personal_parts(edits, every_client()))


def forget(edits: Edits, clients: Sequence[Client], still_needed: Sequence[Part]) -> None:
    """Records that the clients are uninstalled, and stops excluding their files. The mode ends with the last one."""
    installs, section = edits.ledger.local_installs, edits.ledger.section
    if names := sorted(set(client_names(edits)) - {client.name for client in clients}):
        installs[section] = names
    else:
        installs.pop(section, None)
    _exclude_only(edits, still_needed)
    if names:
        # This excludes the remaining clients' files for scopes again.
        rules.plan_rules(edits)


def _exclude_only(edits: Edits, parts: Sequence[Part]) -> None:
    edits.excluded &= {edits.resolve(part.path) for part in parts if edits.seems_to_have(part)}


def _personal_parts(edits: Edits, clients: Sequence[Client]) -> list[Part]:
    return [
        *(part for client in clients for part in client_settings.hook_parts(edits, client)[1:]),
        *(target.part for target in rules.targets_of(clients) if target.file.is_personal),
    ]


def warn_of_gaps(edits: Edits, clients: Sequence[Client]) -> None:
    """Warns of each client that will not learn how to use amem, and of a store that git tracks."""
    for client in clients:
        parts = [*client_settings.hook_parts(edits, client), *(target.part for target in rules.targets_of([client]))]
        if not any(map(edits.seems_to_have, parts)):
            edits.workspace.warn(
                f"{client.title} gets no rule block, since its rule file is the team's. "
                "In its rules for all your projects, tell it to run `amem snapshot` first where there is a .context/."
            )
    if in_project_index(edits.workspace.store):
        edits.workspace.warn("git tracks .context/ in this project, so `git status` will show what you save.")
