"""`sync`: writes the memory that an agent must always have into the rule files that it loads.

Hooks import this module, so the code that writes files is imported only when it is needed.
"""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, NamedTuple

from agent_mem.clients import NAMES, client_named
from agent_mem.ops.install.loaded_rules import rule_file_text
from agent_mem.store.recognition import is_store
from agent_mem.workspace.needs import needs
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.ops.install.edits import FileChange


class Synced(NamedTuple):
    clients: list[str]
    changes: list["FileChange"]
    removed: bool
    dry_run: bool


@needs(project_only="Personal memory never goes in a project's files. Hooks bring it to the agent.")
def sync(workspace: Workspace, clients: Sequence[str] = (), *, remove: bool = False, dry_run: bool = False) -> Synced:
    """Writes amem's block in the rule files of `clients` (names, or "all"), by default those that the project uses."""
    from agent_mem.ops.install import rules, select_clients
    from agent_mem.ops.install.adjust_content import unseen_hint
    from agent_mem.ops.install.edits import Edits

    chosen = select_clients.named_clients(clients) or select_clients.clients_in_project(workspace.store.project)
    with workspace.locked() if is_store(workspace.store.root) and not dry_run else nullcontext():
        edits = Edits(workspace)
        if remove:
            rules.remove_rules(edits, rules.targets_in_use(edits, chosen))
        else:
            rules.plan_rules(edits, chosen)
            workspace.warn(*filter(None, [unseen_hint(edits)]))
        return Synced([client.name for client in chosen], edits.finish(dry_run=dry_run), remove, dry_run)


def refresh_rules(workspace: Workspace, spares_tracked: Callable[[], bool] = bool) -> list[str]:
    """Updates the existing blocks, and returns the files that changed. A damaged block causes only a warning.

    If there is a block, `spares_tracked` is asked whether to leave the files that git tracks as they are.
    """
    paths = (file.path for name in NAMES for file in client_named(name).rules.files)
    if workspace.store.is_personal or not any("<!-- amem:" in rule_file_text(workspace, path) for path in paths):
        return []
    from agent_mem.ops.install.edits import Edits
    from agent_mem.ops.install.rules import plan_rules

    with workspace.locked():
        edits = Edits(workspace)
        edits.spares_tracked = spares_tracked()
        plan_rules(edits)
        return [change.path for change in edits.finish(dry_run=False)]
