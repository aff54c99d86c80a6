"""One hook call. Whatever happens it exits 0 within its deadline, and prints one JSON object or nothing."""

import _thread
import json
import os
import sys
import time
from contextlib import suppress
from itertools import pairwise

from agent_mem.clients import client_named
from agent_mem.clients.client import Client
from agent_mem.clients.events import COMPACTING, PROMPT, START, SUBAGENT, TOOL, TURN_END, Payload, text_at
from agent_mem.model import limits
from agent_mem.store.checkout import find_checkout, upwards
from agent_mem.store.local.hook_log import log_failure
from agent_mem.store.local.notices import save_notices
from agent_mem.store.locate import find_store
from agent_mem.store.store import Store

# Seconds. A start may have to build the index, and the end of a turn commits.
_DEADLINES = {None: 3, PROMPT: 4, TOOL: 4, COMPACTING: 4, SUBAGENT: 8, TURN_END: 8, START: 25}
# Claude Code comes last: its payloads have nothing that the others' lack.
_CALLERS = ("cursor", "copilot", "gemini", "codex", "claude")
_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR", "CURSOR_PROJECT_DIR")


class _Call:
    def __init__(self, arguments: list[str]) -> None:
        self.arguments = arguments
        self.store: Store | None = None
        self.started = time.monotonic()
        self.kind: str | None = None

    def watch(self) -> None:
        """Every write survives a killed process, so ending this one is safe at any point."""
        while time.monotonic() - self.started < _DEADLINES[self.kind]:
            time.sleep(0.25)
        self.fail(f"stopped at its deadline of {_DEADLINES[self.kind]} s")
        os._exit(0)

    def fail(self, cause: str) -> None:
        # Whatever stopped the hook may stop its log too, and the exit must still come.
        with suppress(Exception):
            if store := self.store or find_store(os.getcwd()):
                log_failure(store, f"{' '.join(self.arguments)}: {cause}")

    def option(self, name: str) -> str:
        return next((value for flag, value in pairwise(self.arguments) if flag == name), "")

    def answer(self, data: bytes) -> Payload | None:
        limits.check_size("The payload", len(data), limits.HOOK_PAYLOAD_BYTES)
        payload = json.loads(data)
        named = next((word for word in self.arguments if word in _CALLERS), "")
        client = _caller(named, payload)
        assert client.hooks
        events = client.hooks.events
        name = next((word for word in (text_at(payload, "hook_event_name"), *self.arguments) if word in events), "")
        kind = events.get(name)
        if is_borrowed := named == "claude" != client.name:
            kind = _claude_kind(payload)
        if not kind:
            return None
        self.kind = kind
        event = client.hooks.read(kind, payload)
        folder = os.path.realpath(event.folder if os.path.isdir(event.folder) else self.option("-C") or ".")
        self.store = _store_of_session(folder, self.option("-C"), payload)
        if not self.store:
            return None
        from agent_mem.hooks.handlers import handle
        from agent_mem.workspace.runner import open_workspace
        from agent_mem.workspace.workspace import HOOK

        workspace = open_workspace(folder, self.option("--branch"), store=self.store, caller=HOOK)
        # Copilot drops what Claude Code's hooks print, so nothing may count as sent.
        reply_is_shown = not (is_borrowed and client.name == "copilot")
        text = handle(workspace, client.name, event, _delivery(payload), reply_is_shown=reply_is_shown)
        save_notices(self.store)
        if kind == TURN_END:
            # Such as a rule file that can no longer be refreshed. No one else would hear of it.
            for warning in workspace.warnings:
                self.fail(warning)
        return client.hooks.reply(name, text) if text else None


def _store_of_session(folder: str, given_project: str, payload: Payload) -> Store | None:
    """Returns the store for the agent's folder or, once the agent has left the project, the project's store."""
    roots = payload.get("workspace_roots")
    named = [*map(text_at, roots if isinstance(roots, list) else ()), given_project]
    named += [os.environ.get(variable, "") for variable in _PROJECT_VARIABLES]
    projects = [os.path.realpath(project) for project in named if os.path.isdir(project)]
    has_left = not any(_is_in_project(folder, project) for project in projects)
    return next(filter(None, map(find_store, [*projects, folder] if has_left else [folder])), None)


def _is_in_project(folder: str, project: str) -> bool:
    """Another worktree of the project's repository counts as the project."""
    if project in upwards(folder):
        return True
    here, there = find_checkout(folder), find_checkout(project)
    return bool(here and there and here.common_dir == there.common_dir and here.root != there.root)


def _caller(named: str, payload: Payload) -> Client:
    """Copilot and Cursor also run the hooks that were set up for Claude Code."""
    candidates = _CALLERS if not named else ("cursor", "copilot", "claude") if named == "claude" else (named,)
    for name in candidates:
        client = client_named(name)
        if name == named or (client.hooks and client.hooks.is_caller(payload)):
            break
    return client


def _claude_kind(payload: Payload) -> str | None:
    name = text_at(payload, "hook_event_name")
    hooks = (client_named(client).hooks for client in ("claude", "cursor"))
    return next((own.events[name] for own in hooks if own and name in own.events), None)


def _delivery(payload: Payload) -> str:
    """The same for one tool call that is delivered twice, in whichever shape."""
    moment = payload.get("timestamp")
    if isinstance(moment, str):
        from agent_mem.model.times import from_iso

        with suppress(ValueError):
            moment = from_iso(moment)
    return text_at(payload, "tool_use_id") or (str(moment // 1000) if isinstance(moment, int) else "")


def run(arguments: list[str]) -> None:
    call = _Call(arguments)
    _thread.start_new_thread(call.watch, ())
    try:
        if reply := call.answer(sys.stdin.buffer.read(limits.HOOK_PAYLOAD_BYTES + 1)):
            sys.stdout.buffer.write(json.dumps(reply, ensure_ascii=False).encode(errors="replace") + b"\n")
            sys.stdout.buffer.flush()
    except BaseException as error:
        call.fail(f"{type(error).__name__}: {error}")
    # Tidying up the interpreter takes milliseconds, and could still print or fail.
    os._exit(0)
