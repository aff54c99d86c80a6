"""Parses the hook payloads of Cursor.

This follows Cursor's documentation, and has not been tested against the program.
"""

import os

from agent_mem.clients.events import (
    COMPACTING,
    PROMPT,
    START,
    TOOL,
    TURN_END,
    Event,
    Hooks,
    Payload,
    native_root,
    text_at,
    with_file,
)

_EVENTS = {
    "sessionStart": START,
    "beforeSubmitPrompt": PROMPT,
    "postToolUse": TOOL,
    "postToolUseFailure": TOOL,
    "preCompact": COMPACTING,
    "stop": TURN_END,
}


def _root_in_use(given: object, path: str) -> str:
    """Returns the workspace's folder that has the file, else the one whose hook this is, else the first."""
    roots = [root for root in map(native_root, given if isinstance(given, list) else ()) if root]
    for place in (path, os.environ.get("CURSOR_PROJECT_DIR", ""), os.getcwd()) if len(roots) > 1 else ():
        inside = os.path.join(os.path.normcase(os.path.normpath(place)), "")
        for root in sorted(roots, key=len, reverse=True):
            if inside.startswith(os.path.join(os.path.normcase(os.path.normpath(root)), "")):
                return root
    return roots[0] if roots else ""


def _read(kind: str, payload: Payload) -> Event:
    path = native_root(text_at(payload, "tool_input", "file_path") or text_at(payload, "tool_input", "path"))
    folder = native_root(payload.get("cwd")) or _root_in_use(payload.get("workspace_roots"), path)
    event = Event(kind, text_at(payload, "conversation_id"), "", folder, prompt=text_at(payload, "prompt"))
    tool, error = payload.get("tool_name"), text_at(payload, "error_message")
    if tool == "Shell":
        output = error or text_at(payload, "tool_output")
        failed = True if error else None
        return event._replace(command=text_at(payload, "tool_input", "command"), output=output, failed=failed)
    if tool in ("Read", "Write") and not error:
        return with_file(event, path, payload.get("tool_input"), is_edit=tool != "Read")
    return event


def _reply(event_name: str, text: str) -> Payload:
    if event_name == "beforeSubmitPrompt":
        return {"continue": True, "additional_context": text}
    return {"additional_context": text}


HOOKS = Hooks(_EVENTS, lambda payload: "conversation_id" in payload, _read, _reply)
