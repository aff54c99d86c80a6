"""Reads Copilot CLI's transcripts, which it keeps in the home folder by session, for all projects together."""

import os
from glob import escape, glob
from typing import Any

from agent_mem.ops.importing.agents.transcripts import Event, value_at


def transcripts() -> list[str]:
    home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
    return glob(os.path.join(escape(home), "session-state", "*", "events.jsonl"))


def parse_event(record: dict[str, Any]) -> Event:
    kind, data = record.get("type"), record.get("data")
    if kind in ("session.start", "session.resume"):
        return Event(value_at(data, "context", "cwd"), value_at(data, "sessionId"))
    # A message to a sub-agent, or one that names a source, was not typed by the user.
    if kind != "user.message" or record.get("agentId") or value_at(data, "source") not in (None, "user"):
        return Event()
    return Event(time=record.get("timestamp"), asked=[value_at(data, "content")])
