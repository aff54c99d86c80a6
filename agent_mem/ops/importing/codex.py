"""What Codex keeps in the home folder: the transcripts of every project, by date."""

import os
from collections.abc import Iterator
from typing import Any

from agent_mem.ops.importing.add_records import Found
from agent_mem.ops.importing.source import Source
from agent_mem.ops.importing.transcripts import Event, digests, part
from agent_mem.workspace.workspace import Workspace

# An editor puts its open files and selection above this line.
_REQUEST = "## My request for Codex:"


def home() -> str:
    return os.path.join(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"), "sessions")


def read(workspace: Workspace, source: Source) -> Iterator[Found]:
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(source.path) for name in names)
    return digests(workspace, source, "codex", (path for path in paths if path.endswith(".jsonl")), _interpret)


def _interpret(record: dict[str, Any]) -> Event:
    kind, payload = record.get("type"), record.get("payload")
    if kind == "session_meta":
        return Event(
            part(payload, "cwd"),
            part(payload, "id"),
            part(payload, "git", "branch"),
            part(payload, "timestamp") or record.get("timestamp"),
            is_subagent=bool(part(payload, "source", "subagent")),
        )
    if kind == "turn_context":
        return Event(part(payload, "cwd"))
    if kind != "response_item" or not isinstance(content := part(payload, "content"), list):
        return Event()
    texts = [part(block, "text") for block in content]
    if part(payload, "role") != "user":
        return Event(answered=texts if part(payload, "role") == "assistant" else ())
    # Newer releases say which parts the user typed.
    origins = part(payload, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    if isinstance(origins, list) and len(origins) == len(texts):
        texts = [text for text, origin in zip(texts, origins, strict=True) if str(origin).startswith(("user", "unk"))]
    return Event(asked=[text.rpartition(_REQUEST)[2] for text in texts if isinstance(text, str)])
