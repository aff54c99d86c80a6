"""Selects the entries that hooks send to an agent: for a prompt, a file that it touched or a failed command."""

from collections.abc import Container

from agent_mem.clients.events import Event
from agent_mem.index.index import Index
from agent_mem.index.rows import Row
from agent_mem.index.scope import Scope
from agent_mem.workspace.gate import Audience, admit
from agent_mem.workspace.workspace import Workspace

_MAX_ENTRIES, _MAX_LESSONS, _MAX_CANDIDATES = 5, 2, 50
_READING_COMMANDS = ("cat", "sed", "head", "tail", "nl", "less", "bat", "type")
_SIGNS_OF_FAILURE = (
    *("error", "fail", "fatal", "traceback", "exception", "cannot", "can't", "not found", "no such", "denied"),
    *("refused", "panic", "timed out", "unable", "err!", "undefined", "invalid", "in use"),
)


def for_prompt(workspace: Workspace, prompt: str, already_sent: Container[str] = ()) -> list[Row]:
    """Returns the few entries that are relevant to the user's prompt, except those already sent."""
    from agent_mem.search.threshold import relevant_to_prompt

    def query(index: Index, scope: Scope) -> list[Row]:
        with index.reading():
            return relevant_to_prompt(index, scope, prompt, _MAX_ENTRIES)

    return admit(workspace, Audience(takes_archived=True, already_sent=already_sent), query).rows


def for_tool(workspace: Workspace, event: Event, already_sent: Container[str]) -> list[Row]:
    """Returns the lessons that match a command's failure, then the entries that cite the files of a tool call."""
    from agent_mem.ops.session.capture import in_project

    paths = in_project(workspace, event, (*event.edited, *event.read, *_files_read(event.command)))
    has_failed = _has_failed(event)
    if not paths and not has_failed:
        return []

    def query(index: Index, scope: Scope) -> list[Row]:
        rows = []
        if has_failed:
            from agent_mem.search.threshold import matching_error

            lessons = scope._replace(kinds=("lesson", "mistake"))
            rows += matching_error(index, lessons, event.command, event.output, _MAX_LESSONS)
        if paths:
            from agent_mem.index.lookups import foremost_citing

            rows += foremost_citing(index, scope, _citable_paths(workspace, paths), _MAX_CANDIDATES)
        by_id = {row.entry.id: row for row in rows}
        return list(by_id.values())

    return admit(workspace, Audience(takes_archived=True, already_sent=already_sent), query).rows[:_MAX_ENTRIES]


def _has_failed(event: Event) -> bool:
    if event.failed is not None:
        return event.failed
    # Some agents report no exit code, so the output has to show it.
    tail = event.output[-4000:].lower()
    return any(sign in tail for sign in _SIGNS_OF_FAILURE)


def _files_read(command: str) -> list[str]:
    """Returns the files that a shell command prints, since some agents read files only that way."""
    from agent_mem.ops.session.shell_words import simple_commands

    arguments = (words[1:] for words in simple_commands(command) if words[0] in _READING_COMMANDS)
    return [word.strip("\"'") for words in arguments for word in words if word[0] != "-"]


def _citable_paths(workspace: Workspace, paths: list[str]) -> set[str]:
    """Returns the files, every folder above them, and the names that they had before a rename."""
    from agent_mem.store.local.renames import former_paths

    with_folders = {path[:end] for path in paths for end, char in enumerate(path + "/") if char == "/"}
    return with_folders | set(former_paths(workspace.store, paths))
