"""What Claude Code keeps about this project in the home folder: its memory folder and its transcripts."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from glob import escape, glob
from typing import Any

from agent_mem.ops.importing import claude_memory
from agent_mem.ops.importing.add_records import Found
from agent_mem.ops.importing.source import Source
from agent_mem.ops.importing.transcripts import Event, digests, is_in_project, part, project_roots, starting_folder
from agent_mem.workspace.workspace import Workspace

# A longer name is cut here and given a hash.
_NAME_LENGTH = 200
_NOT_SPEECH = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "toolUseResult")


def home() -> str:
    return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"), "projects")


def read(workspace: Workspace, source: Source) -> Iterator[Found]:
    roots = project_roots(workspace)
    names = [_folder_name(root) for root in roots]
    transcripts = []
    for name in sorted(os.listdir(source.path)) if source.is_folder else ():
        folder = os.path.join(source.path, name)
        # A session that started in a subfolder has a longer name, and so has one of a neighbour.
        if not name.startswith(tuple(own[:_NAME_LENGTH] for own in names)):
            continue
        transcripts += (paths := glob(os.path.join(escape(folder), "*.jsonl")))
        memory = Source(os.path.join(folder, "memory"), source.progress)
        if memory.is_folder and source.holds(memory.path) and _owns_memory(workspace, roots, memory, paths):
            yield from claude_memory.read(workspace, memory)
            source.skipped += memory.skipped
    yield from digests(workspace, source, "claude", transcripts, _interpret)


def _folder_name(path: str) -> str:
    """JavaScript counts a character past U+FFFF as two."""
    return re.sub(r"[^a-zA-Z0-9]", lambda found: "-" * (1 + (found[0] > "\uffff")), path)


def _owns_memory(workspace: Workspace, roots: list[str], memory: Source, transcripts: list[str]) -> bool:
    """/a/b-c and /a/b/c share a folder, and memory files do not say whose they are."""
    name = os.path.basename(os.path.dirname(memory.path))
    users = {starting_folder(path, _interpret) for path in transcripts} - {""}
    if not users:
        top = os.path.splitdrive(roots[0])[0] + os.sep
        users = {root for root in roots if _folder_name(root) == name}
        users |= set(_folders_named(name, top)) if users else set()
    ours = {folder for folder in users if is_in_project(roots, folder)}
    if ours and ours != users:
        workspace.warn(
            f"Claude Code's memory folder is left out, because {min(users - ours)} has the same one. "
            f"If all of it is about this project, run `amem import` on {memory.path}."
        )
    return bool(ours) and ours == users


def _folders_named(name: str, parent: str) -> Iterator[str]:
    """The folders on this machine that Claude Code would give this name."""
    with suppress(OSError):
        for path in (os.path.join(parent, child) for child in os.listdir(parent)):
            if (name + "-").startswith(_folder_name(path) + "-") and os.path.isdir(path):
                yield from [path] if _folder_name(path) == name else _folders_named(name, path)


def _interpret(record: dict[str, Any]) -> Event:
    event = Event(record.get("cwd"), record.get("sessionId"), record.get("gitBranch"), record.get("timestamp"))
    if any(map(record.get, _NOT_SPEECH)) or part(record, "origin", "kind") not in (None, "human"):
        return event
    content = part(record, "message", "content")
    blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
    if any(part(block, "type") == "tool_result" for block in blocks):
        return event
    texts = [part(block, "text") for block in blocks if part(block, "type") == "text"]
    if record.get("type") in ("user", "human"):
        return event._replace(asked=texts)
    return event._replace(answered=texts) if record.get("type") == "assistant" else event
