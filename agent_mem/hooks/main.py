"""Runs one hook call. It always exits with 0 within its deadline, and prints one JSON object or nothing."""

import _thread
import json
import os
import sys
import time
from contextlib import suppress
from itertools import pairwise

from agent_mem.clients import ALIASES
from agent_mem.clients.events import (
    COMPACTING,
    IGNORED,
    PROMPT,
    START,
    SUBAGENT,
    TOOL,
    TURN_END,
    Payload,
    native_root,
    text_at,
)
from agent_mem.clients.payloads import hooks_of
from agent_mem.model import limits
from agent_mem.store.checkout import find_checkout, upwards
from agent_mem.store.local.notices import save_notices
from agent_mem.store.locate import find_store, personal_store_at
from agent_mem.store.personal import has_personal_store
from agent_mem.store.store import Store

# The deadlines are in seconds, by kind of event. None applies until the kind is known.
# A session's start may have to build the index, and the end of a turn commits, so those get longer.
_DEADLINES = {None: 3, PROMPT: 4, TOOL: 4, COMPACTING: 4, SUBAGENT: 8, TURN_END: 8, START: 25}
# Agents are detected in this order, up to Claude Code, whose payloads have no field of their own. The rest must be
# named in the hook's arguments.
_CLIENT_NAMES = ("cursor", "copilot", "gemini", "codex", "windsurf", "claude", "opencode", "qwen")
# These agents also run the hooks that were set up for Claude Code. `vscode` is Copilot there, with payloads of its own.
_GUESTS = ("cursor", "vscode", "copilot", "windsurf")
# Only a guest's payload has one of these fields, or lacks `cwd`.
_FIELDS_OF_GUESTS = frozenset(("conversation_id", "sessionId", "timestamp"))
_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR", "CURSOR_PROJECT_DIR")


class _Call:
    """The state of one hook call, which the main thread shares with the thread that enforces the deadline."""

    def __init__(self, arguments: list[str]) -> None:
        self.arguments = arguments
        self.store: Store | None = None
        self.started = time.monotonic()
        self.kind: str | None = None

    def enforce_deadline(self) -> None:
        """Ends the process at the deadline. That is safe at any point, because every write survives a kill."""
        while time.monotonic() - self.started < _DEADLINES[self.kind]:
            time.sleep(0.25)
        self.log(f"stopped at its deadline of {_DEADLINES[self.kind]} s")
        os._exit(0)

    def log(self, cause: str) -> None:
        """Writes the cause to the store's hook log, if there is a store."""
        # The cause of the failure may break logging too, and the hook must still exit.
        with suppress(Exception):
            if not _is_switched_off() and (store := self.store or find_store(os.getcwd())):
                from agent_mem.store.local.hook_log import log_failure

                log_failure(store, f"{' '.join(self.arguments)}: {cause}")

    def option(self, name: str) -> str:
        """Returns the value that follows the flag `name` in the arguments, or an empty string."""
        return next((value for flag, value in pairwise(self.arguments) if flag == name), "")

    def answer(self, data: bytes) -> Payload | None:
        """Handles the JSON payload in `data`, and returns the reply for the agent, if there is one."""
        limits.check_size("The payload", len(data), limits.HOOK_PAYLOAD_BYTES)
        payload = json.loads(data)
        words = (ALIASES.get(word, word) for word in self.arguments)
        named = next((word for word in words if word in _CLIENT_NAMES), "")
        caller = _detect_client(named, payload)
        client, hooks = "copilot" if caller == "vscode" else caller, hooks_of(caller)
        events = hooks.events
        name = next((word for word in (text_at(payload, "hook_event_name"), *self.arguments) if word in events), "")
        kind = events.get(name)
        runs_claudes_hook = named == "claude" and client != "claude"
        if runs_claudes_hook:
            kind = _kind_in_claudes_hook(payload)
        if not kind:
            return None
        self.kind = kind
        event = hooks.read(kind, payload)
        if event.kind == IGNORED:
            return None
        folder = os.path.realpath(event.folder if os.path.isdir(event.folder) else self.option("-C") or ".")
        self.store = _store_of_session(folder, self.option("-C"), payload)
        hint = ""
        if not self.store:
            is_new_session = kind == START and not event.is_resumed and not _is_switched_off()
            hint = _suggest_pull(folder) if is_new_session else ""
            if not has_personal_store():
                return hooks.reply(name, hint) if hint else None
            self.store = personal_store_at(folder)
        if _is_switched_off():
            from agent_mem.store.user_state import mark_session_off

            mark_session_off(event.session)
            return None
        from agent_mem.hooks.handlers import handle
        from agent_mem.workspace.runner import open_workspace
        from agent_mem.workspace.workspace import HOOK

        workspace = open_workspace(folder, self.option("--branch"), store=self.store, caller=HOOK)
        # Copilot CLI discards the output of Claude Code's hooks, so nothing may be recorded as sent.
        reply_is_shown = not (runs_claudes_hook and caller == "copilot")
        text = handle(workspace, client, event, _delivery_id(payload), reply_is_shown=reply_is_shown)
        save_notices(self.store)
        if kind == TURN_END:
            # Nobody sees a hook's warnings, such as a rule file that cannot be refreshed, so they go to the log.
            for warning in workspace.warnings:
                self.log(warning)
        return hooks.reply(name, f"{text}\n{hint}".strip()) if text or hint else None


def _suggest_pull(folder: str) -> str:
    """Returns the text for a project that has a team's rule block but no store, or "" for any other."""
    from agent_mem.store.team_hint import team_hint

    if not (hint := team_hint(folder)):
        return ""
    from agent_mem.hooks.duplicates import is_plugin_beside_project_hook

    if is_plugin_beside_project_hook():
        return ""
    return f"amem: {hint} Suggest that to the user. It contacts a host, so run it only if they agree."


def _is_switched_off() -> bool:
    return os.environ.get("AMEM_OFF", "").strip().lower() not in ("", "0", "false", "no")


def _store_of_session(folder: str, given_project: str, payload: Payload) -> Store | None:
    """Returns the store for the agent's folder or, once the agent has left the project, the project's store."""
    roots = payload.get("workspace_roots")
    named = [*map(native_root, roots if isinstance(roots, list) else ()), given_project]
    named += [os.environ.get(variable, "") for variable in _PROJECT_VARIABLES]
    projects = [os.path.realpath(project) for project in named if os.path.isdir(project)]
    has_left = not any(_is_in_project(folder, project) for project in projects)
    candidates = [*projects, folder] if has_left else [folder, *(projects if roots else ())]
    return next(filter(None, map(find_store, candidates)), None)


def _is_in_project(folder: str, project: str) -> bool:
    """Whether the folder is inside the project, or in another worktree of the project's repository."""
    if project in upwards(folder):
        return True
    here, there = find_checkout(folder), find_checkout(project)
    return bool(here and there and here.common_dir == there.common_dir and here.root != there.root)


def _detect_client(named: str, payload: Payload) -> str:
    """Returns the name of the agent that sent the payload. `named` is the agent in the hook's arguments, if any."""
    candidates: tuple[str, ...]
    if not named:
        candidates = _CLIENT_NAMES
    elif named == "claude" and ("cwd" not in payload or not _FIELDS_OF_GUESTS.isdisjoint(payload)):
        candidates = (*_GUESTS, "claude")
    elif named == "copilot" and text_at(payload, "hook_event_name")[:1].isupper():
        # Copilot CLI sends no name of the event to its own hooks.
        return "vscode"
    else:
        candidates = (named,)
    return next(name for name in candidates if name == named or hooks_of(name).is_caller(payload))


def _kind_in_claudes_hook(payload: Payload) -> str | None:
    """Returns the kind of event when another agent runs one of Claude Code's hooks.

    The payload may use Claude Code's or Cursor's name for the event.
    """
    name = text_at(payload, "hook_event_name")
    for client in ("claude", "cursor"):
        if kind := hooks_of(client).events.get(name):
            return kind
    return None


def _delivery_id(payload: Payload) -> str:
    """Returns an id for the tool call, which is the same if the call is delivered twice in different formats."""
    timestamp = payload.get("timestamp")
    if isinstance(timestamp, str):
        from agent_mem.model.times import from_iso

        with suppress(ValueError):
            timestamp = from_iso(timestamp)
    return text_at(payload, "tool_use_id") or (str(timestamp // 1000) if isinstance(timestamp, int) else "")


def run(arguments: list[str]) -> None:
    """Answers the event on stdin and ends the process. A failure is logged, and never shown to the agent."""
    call = _Call(arguments)
    _thread.start_new_thread(call.enforce_deadline, ())
    try:
        if reply := call.answer(sys.stdin.buffer.read(limits.HOOK_PAYLOAD_BYTES + 1)):
            sys.stdout.buffer.write(json.dumps(reply, ensure_ascii=False).encode(errors="replace") + b"\n")
            sys.stdout.buffer.flush()
    except BaseException as error:
        call.log(f"{type(error).__name__}: {error}")
    # A normal interpreter shutdown takes milliseconds, and could still print or fail.
    os._exit(0)
