"""Reads Codex's transcripts, which it keeps in the home folder by date, for all projects together."""

import os
from collections.abc import Iterator
from typing import Any

from agent_mem.ops.importing.add_records import ForeignRecord
from agent_mem.ops.importing.agents.transcripts import Event, digests, value_at
from agent_mem.ops.importing.source import Source
from agent_mem.workspace.workspace import Workspace

# An editor puts its open files and selection above this line.
_REQUEST_HEADING = "## My request for Codex:"


def home() -> str:
    """Returns the folder in which Codex keeps its settings and transcripts."""
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def read(workspace: Workspace, source: Source) -> Iterator[ForeignRecord]:
    """Yields a digest of each recent session in this project."""
    return digests(workspace, source, "codex", transcripts(), parse_event)


def transcripts() -> list[str]:
    """Returns the current and the archived transcripts. Codex compresses old ones, and for a time has both forms."""
    tops = (os.path.join(home(), name) for name in ("sessions", "archived_sessions"))
    paths = {os.path.join(folder, name) for top in tops for folder, _, names in os.walk(top) for name in names}
    compressed = {path for path in paths if path.endswith(".jsonl.zst") and path.removesuffix(".zst") not in paths}
    return sorted(compressed | {path for path in paths if path.endswith(".jsonl")})


def parse_event(record: dict[str, Any]) -> Event:
    kind, payload = record.get("type"), record.get("payload")
    if kind == "session_meta":
        return Event(
            value_at(payload, "cwd"),
            value_at(payload, "id"),
            value_at(payload, "git", "branch"),
            value_at(payload, "timestamp") or record.get("timestamp"),
            is_subagent=bool(value_at(payload, "source", "subagent")),
        )
    if kind == "turn_context":
        return Event(value_at(payload, "cwd"))
    if kind != "response_item" or not isinstance(content := value_at(payload, "content"), list):
        return Event()
    texts = [value_at(block, "text") for block in content]
    if value_at(payload, "role") != "user":
        return Event(answered=texts if value_at(payload, "role") == "assistant" else ())
    # Newer releases of Codex record which parts of the message the user typed.
    origins = value_at(payload, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    if isinstance(origins, list) and len(origins) == len(texts):
        texts = [text for text, origin in zip(texts, origins, strict=True) if str(origin).startswith(("user", "unk"))]
    asked = [text.rpartition(_REQUEST_HEADING)[2] for text in texts if isinstance(text, str)]
    return Event(time=record.get("timestamp"), asked=asked)
