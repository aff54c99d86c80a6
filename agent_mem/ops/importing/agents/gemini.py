"""Reads Gemini CLI's transcripts, which it keeps in the home folder, in one folder for each project."""

import os
from glob import escape, glob
from typing import Any

from agent_mem.ops.importing.agents.transcripts import Event, value_at
from agent_mem.store import disk

# Gemini adds the files that a prompt names with `@` after this line.
_REFERENCED_FILES = "--- Content from referenced files ---"


def transcripts() -> list[str]:
    home = os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini", "tmp")
    return glob(os.path.join(escape(home), "*", "chats", "session-*.jsonl"))


def folder_of(path: str) -> str:
    """Returns the folder in which the session ran. The transcript itself does not say."""
    marker = os.path.join(os.path.dirname(os.path.dirname(path)), ".project_root")
    return disk.os_text(disk.read_bytes(marker) or b"").strip()


def parse_event(record: dict[str, Any]) -> Event:
    if "sessionId" in record:
        return Event(session=record["sessionId"], is_subagent=record.get("kind") == "subagent")
    if record.get("type") != "user":
        return Event()
    content = record.get("content")
    parts = [value_at(part, "text") for part in content] if isinstance(content, list) else [content]
    text = "\n".join(part for part in parts if isinstance(part, str))
    return Event(time=record.get("timestamp"), asked=[text.partition(_REFERENCED_FILES)[0]])
