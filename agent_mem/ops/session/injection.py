"""The entries that an agent should be told of unasked: for a prompt, a file, or a command that failed."""

import json
from collections.abc import Container

from agent_mem.clients.events import Event
from agent_mem.index.rows import CODE_PATH, JSON_LIST, Row
from agent_mem.index.scope import Scope
from agent_mem.ops.session.capture import in_project
from agent_mem.ops.session.shell_words import simple_commands
from agent_mem.store.local.renames import former_paths
from agent_mem.workspace.workspace import Workspace

MOST = 5
_LESSONS = 2
_READERS = ("cat", "sed", "head", "tail", "nl", "less", "bat", "type")
_SIGNS_OF_FAILURE = (
    *("error", "fail", "fatal", "traceback", "exception", "cannot", "can't", "not found", "no such", "denied"),
    *("refused", "panic", "timed out", "unable", "err!", "undefined", "invalid", "in use"),
)


def for_prompt(workspace: Workspace, prompt: str) -> list[Row]:
    from agent_mem.search.relevance import relevant_to_prompt

    with workspace.index.reading():
        return relevant_to_prompt(workspace.index, Scope(workspace.branch), prompt, MOST)


def for_tool(workspace: Workspace, event: Event, sent: Container[str]) -> list[Row]:
    rows = _tied_to(workspace, in_project(workspace, event, (*event.edited, *event.read, *_files_read(event.command))))
    # Where the agent does not say whether a command failed, its output has to.
    tail = event.output[-4000:].lower()
    if event.failed or (event.failed is None and any(sign in tail for sign in _SIGNS_OF_FAILURE)):
        from agent_mem.search.relevance import matching_error

        scope = Scope(workspace.branch, kinds=("lesson", "mistake"))
        rows = matching_error(workspace.index, scope, event.command, event.output, _LESSONS) + rows
    return list({row.entry.id: row for row in rows if row.entry.id not in sent}.values())[:MOST]


def _files_read(command: str) -> list[str]:
    """Some agents read files only through the shell."""
    readers = (words[1:] for words in simple_commands(command) if words[0] in _READERS)
    return [word.strip("\"'") for words in readers for word in words if word[0] != "-"]


def _tied_to(workspace: Workspace, paths: list[str]) -> list[Row]:
    """The most important and newest first. An entry tied to a folder is tied to all in it."""
    if not paths:
        return []
    places = {path[:end] for path in paths for end, char in enumerate(path + "/") if char == "/"}
    places.update(former_paths(workspace.store, paths))
    tied = f"num IN (SELECT num FROM marks WHERE mark IN {JSON_LIST}) AND kind != 'session'"
    where, values = Scope(workspace.branch).where(tied, json.dumps([CODE_PATH + place for place in places]))
    return list(workspace.index.rows(f"WHERE {where} ORDER BY importance, created DESC LIMIT 50", values))
