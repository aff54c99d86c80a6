"""Reads the rule files as a client loads them, so that the hooks can leave out what they hold."""

import os
import re
from contextlib import suppress
from functools import partial
from zlib import crc32

from agent_mem.clients.client import AGENTS_MD, Rules
from agent_mem.errors import AmemError
from agent_mem.index.lookups import rows_with_ids
from agent_mem.index.scope import ANY_STATE, CURRENT, Scope
from agent_mem.model.agent_files.managed_block import find_block
from agent_mem.model.agent_files.rule_text import entry_line, has_pinned, imports_agents_md
from agent_mem.store import disk
from agent_mem.store.project.files import ProjectFiles
from agent_mem.workspace.gate import Audience, admit, in_each, pinned_paths
from agent_mem.workspace.lookup import as_approved
from agent_mem.workspace.review.switch import held_by_review
from agent_mem.workspace.workspace import Workspace


def held_in_rules(workspace: Workspace, bodies: list[str]) -> dict[str, int]:
    """Returns the pinned files and entries whose current text is in one of these blocks.

    Each path or id maps to a checksum of that text.
    """
    if not bodies:
        return {}
    lines = {line for body in bodies for line in body.split("\n")}
    ids = _ids_in(bodies)
    # The entries are taken from the reader's branch, where one may differ from main's copy in the block.
    rows = admit(workspace, Audience(), in_each(partial(rows_with_ids, ids=ids))).rows if ids else []
    pinned = admit(workspace, Audience(is_rule_file=True), paths=pinned_paths(workspace)).files
    texts = {path: text for path, text in pinned if any(has_pinned(body, path, text) for body in bodies)}
    texts |= {row.entry.id: line for row in rows if (line := entry_line(row.entry)) in lines}
    return {name: crc32(text.encode()) for name, text in texts.items()}


def retired_in_rules(workspace: Workspace, bodies: list[str]) -> list[str]:
    """Returns the ids in these blocks of entries that were since forgotten or superseded, or have expired."""
    ids = _ids_in(bodies)
    rows = as_approved(
        workspace, rows_with_ids(workspace.index, Scope(workspace.branch, ANY_STATE), ids) if ids else []
    )
    return [row.entry.id for row in rows if row.entry.state not in CURRENT or row.entry.has_expired(workspace.now)]


def set_aside_in_rules(workspace: Workspace, bodies: list[str]) -> list[str]:
    """Returns the ids and pinned paths that these blocks have, but this user hid or did not approve."""
    held, text = held_by_review(workspace), "\n".join(bodies)
    names = [name for name in workspace.hidden_ids() if f"[{name}" in text]
    if held and held.held:
        unapproved = held.held.keys() - held_in_rules(workspace, bodies).keys()
        names += sorted(name for name in unapproved if f"- [{name}, " in text or f"Pinned: .context/{name}\n" in text)
    return list(dict.fromkeys(names))


def _ids_in(bodies: list[str]) -> set[str]:
    return {entry_id for body in bodies for entry_id in re.findall(r"(?m)^- \[(\w+), ", body)}


def loaded_blocks(workspace: Workspace, rules: Rules) -> list[str]:
    """Returns the body of amem's block in each rule file that a client with these rules loads."""
    bodies = []
    for text in _loaded_texts(workspace, rules):
        with suppress(AmemError):
            if block := find_block(text, "a rule file"):
                bodies.append(block.body)
    return bodies


def _loaded_texts(workspace: Workspace, rules: Rules) -> list[str]:
    """Returns the text of each rule file that the client loads, taking overrides and imports into account."""

    def exists(path: str) -> bool:
        return os.path.exists(os.path.join(workspace.store.project, path))

    files = [file for file in rules.files if file.is_override and exists(file.path)] or rules.files
    texts = [rule_file_text(workspace, file.path, file.limit) for file in files]
    is_imported = rules.has_imports and any(map(imports_agents_md, texts))
    if is_imported or (rules.hides_agents_md and not any(map(exists, rules.hides_agents_md))):
        texts.append(rule_file_text(workspace, AGENTS_MD))
    return texts + [rule_file_text(workspace, path) for path in rules.also_reads]


def rule_file_text(workspace: Workspace, path: str, limit: int = 0) -> str:
    """Returns a rule file's text, or "" if it cannot be read. A `limit` other than 0 cuts it to that many bytes."""
    file = ProjectFiles(workspace.store.project).resolved(path)
    with suppress(OSError):
        if os.path.isfile(file):
            return (disk.read_bytes(file) or b"")[: limit or None].decode(errors="replace")
    return ""
