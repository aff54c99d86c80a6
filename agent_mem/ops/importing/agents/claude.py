"""Reads what Claude Code keeps about this project in the home folder: its memory folder and its transcripts."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from glob import escape, glob
from typing import Any

from agent_mem.ops.importing import claude_memory
from agent_mem.ops.importing.add_records import ForeignRecord
from agent_mem.ops.importing.agents.transcripts import (
    Event,
    digests,
    is_in_project,
    project_roots,
    starting_folder,
    value_at,
)
from agent_mem.ops.importing.source import Source
from agent_mem.workspace.workspace import Workspace

# Claude Code truncates a longer folder name to this length and appends a hash.
_MAX_NAME_LENGTH = 200
# A transcript record with one of these flags is not part of the conversation between the user and the agent.
_NON_CONVERSATION_FLAGS = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "toolUseResult")


def home() -> str:
    """Returns the folder in which Claude Code keeps a subfolder for each project."""
    return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"), "projects")


def read(workspace: Workspace, source: Source) -> Iterator[ForeignRecord]:
    """Yields the records of this project's memory folders, then a digest of each recent session."""
    roots = project_roots(workspace)
    for folder in _session_folders(roots):
        paths = glob(os.path.join(escape(folder), "*.jsonl"))
        memory = Source(os.path.join(folder, "memory"), source.progress)
        if memory.is_folder and source.contains(memory.path) and _owns_memory(workspace, roots, memory, paths):
            yield from claude_memory.read(workspace, memory)
            source.skipped += memory.skipped
    yield from digests(workspace, source, "claude", transcripts(roots), parse_event)


def transcripts(roots: list[str]) -> list[str]:
    return [path for folder in _session_folders(roots) for path in glob(os.path.join(escape(folder), "*.jsonl"))]


def _session_folders(roots: list[str]) -> list[str]:
    """Returns the folders that may have this project's sessions, and perhaps those of some sibling projects.

    A session that started in a subfolder has a longer folder name, so only the prefix is compared.
    """
    prefixes = tuple(_folder_name(root)[:_MAX_NAME_LENGTH] for root in roots)
    names = sorted(os.listdir(home())) if os.path.isdir(home()) else []
    return [os.path.join(home(), name) for name in names if name.startswith(prefixes)]


def _folder_name(path: str) -> str:
    """Returns the name of the subfolder that Claude Code uses for the project at `path`."""
    # JavaScript counts a character past U+FFFF as two, so such a character becomes two dashes.
    return re.sub(r"[^a-zA-Z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", path)


def _owns_memory(workspace: Workspace, roots: list[str], memory: Source, transcripts: list[str]) -> bool:
    """Whether the memory folder belongs to this project alone. Warns if another project shares it.

    Claude Code uses the same folder for /a/b-c and /a/b/c, and memory files do not name their project.
    """
    name = os.path.basename(os.path.dirname(memory.path))
    owners = {starting_folder(path, parse_event) for path in transcripts} - {""}
    if not owners:
        # No transcript names its folder, so the file system is searched for folders that would get this name.
        file_system_root = os.path.splitdrive(roots[0])[0] + os.sep
        owners = {root for root in roots if _folder_name(root) == name}
        if owners:
            owners.update(_folders_named(name, file_system_root))
    ours = {folder for folder in owners if is_in_project(roots, folder)}
    if ours and ours != owners:
        workspace.warn(
            f"Claude Code's memory folder is left out, because {min(owners - ours)} has the same one. "
            f"If all of it is about this project, run `amem import` on {memory.path}."
        )
    return bool(ours) and ours == owners


def _folders_named(name: str, parent: str) -> Iterator[str]:
    """Yields the folders below `parent` that Claude Code would give this name."""
    with suppress(OSError):
        for path in (os.path.join(parent, child) for child in os.listdir(parent)):
            if (name + "-").startswith(_folder_name(path) + "-") and os.path.isdir(path):
                if _folder_name(path) == name:
                    yield path
                else:
                    yield from _folders_named(name, path)


def parse_event(record: dict[str, Any]) -> Event:
    event = Event(record.get("cwd"), record.get("sessionId"), record.get("gitBranch"), record.get("timestamp"))
    if any(map(record.get, _NON_CONVERSATION_FLAGS)) or value_at(record, "origin", "kind") not in (None, "human"):
        return event
    content = value_at(record, "message", "content")
    blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
    if any(value_at(block, "type") == "tool_result" for block in blocks):
        return event
    texts = [value_at(block, "text") for block in blocks if value_at(block, "type") == "text"]
    if record.get("type") in ("user", "human"):
        return event._replace(asked=texts)
    return event._replace(answered=texts) if record.get("type") == "assistant" else event
