"""`sync`: writes the memory that an agent must always have into the rule files that it loads.

Hooks import this module, so the code that writes files is imported only when it is needed.
"""

import os
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, NamedTuple

from agent_mem.clients import NAMES, client_named
from agent_mem.clients.client import AGENTS_MD, Rules
from agent_mem.errors import AmemError
from agent_mem.model.agent_files.managed_block import find_block
from agent_mem.model.agent_files.rule_text import has_pinned, imports_agents_md
from agent_mem.store import disk
from agent_mem.store.project.files import ProjectFiles
from agent_mem.store.recognition import is_store
from agent_mem.workspace.gate import Audience, admit, pinned_paths
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.ops.install.edits import FileChange


class Synced(NamedTuple):
    clients: list[str]
    changes: list["FileChange"]
    removed: bool
    dry_run: bool


def sync(workspace: Workspace, clients: Sequence[str] = (), *, remove: bool = False, dry_run: bool = False) -> Synced:
    """Writes amem's block in the rule files of `clients` (names, or "all"), by default those that the project uses."""
    from agent_mem.ops.install import rules, select_clients
    from agent_mem.ops.install.edits import Edits

    chosen = select_clients.named_clients(clients) or select_clients.clients_in_project(workspace.store.project)
    with workspace.locked() if is_store(workspace.store.root) and not dry_run else nullcontext():
        edits = Edits(workspace)
        if remove:
            rules.remove_rules(edits, rules.targets_of(chosen))
        else:
            rules.plan_rules(edits, chosen)
        return Synced([client.name for client in chosen], edits.finish(dry_run=dry_run), remove, dry_run)


def refresh_rules(workspace: Workspace) -> list[str]:
    """Updates the existing blocks, and returns the files that changed. A damaged block causes only a warning."""
    paths = (file.path for name in NAMES for file in client_named(name).rules.files)
    if not any("<!-- amem:" in _rule_text(workspace, path) for path in paths):
        return []
    from agent_mem.ops.install.edits import Edits
    from agent_mem.ops.install.rules import plan_rules

    with workspace.locked():
        edits = Edits(workspace)
        plan_rules(edits)
        return [change.path for change in edits.finish(dry_run=False)]


def pinned_in_rules(workspace: Workspace, client_name: str) -> set[str]:
    """Returns the pinned files whose current text is included in full in a block that this client loads."""
    bodies = []
    for text in _loaded_texts(workspace, client_named(client_name).rules):
        with suppress(AmemError):
            if block := find_block(text, "a rule file"):
                bodies.append(block.body)
    pinned = admit(workspace, Audience(is_rule_file=True), paths=pinned_paths(workspace) if bodies else ()).files
    return {path for path, text in pinned if any(has_pinned(body, path, text) for body in bodies)}


def _loaded_texts(workspace: Workspace, rules: Rules) -> list[str]:
    """Returns the text of each rule file that the client loads, taking overrides and imports into account."""

    def exists(path: str) -> bool:
        return os.path.exists(os.path.join(workspace.store.project, path))

    files = [file for file in rules.files if file.is_override and exists(file.path)] or rules.files
    texts = [_rule_text(workspace, file.path, file.limit) for file in files]
    is_imported = rules.has_imports and any(map(imports_agents_md, texts))
    if is_imported or (rules.hides_agents_md and not any(map(exists, rules.hides_agents_md))):
        texts.append(_rule_text(workspace, AGENTS_MD))
    return texts + [_rule_text(workspace, path) for path in rules.also_reads]


def _rule_text(workspace: Workspace, path: str, limit: int = 0) -> str:
    """Returns a rule file's text, or "" if it cannot be read. A `limit` other than 0 cuts it to that many bytes."""
    file = ProjectFiles(workspace.store.project).resolved(path)
    with suppress(OSError):
        if os.path.isfile(file):
            return (disk.read_bytes(file) or b"")[: limit or None].decode(errors="replace")
    return ""
