"""Selects the entries that hooks send to an agent: for a prompt, a file that it touched or a failed command."""

from collections.abc import Container
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from agent_mem.clients.events import Event
from agent_mem.index.lookups import foremost_in_scope
from agent_mem.index.rows import Row
from agent_mem.index.sources import Sources
from agent_mem.ops.session.work_places import places_in_prompt
from agent_mem.workspace.gate import Audience, admit, in_each
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.store.local.inbox_file import Item

_MAX_LESSONS, _MAX_UNCONFIRMED = 2, 2
# An unconfirmed item is relevant if the prompt has this share of its words, and at least two.
_SHARE_OF_ITEM = 0.4
_MAX_SCOPED, _MAX_SCOPED_CANDIDATES = 2, 50
_SIGNS_OF_FAILURE = (
    *("error", "fail", "fatal", "traceback", "exception", "cannot", "can't", "not found", "no such", "denied"),
    *("refused", "panic", "timed out", "unable", "err!", "undefined", "invalid", "in use"),
)


class ToolNotes(NamedTuple):
    rows: list[Row]
    # These entries cite lines that the tool call changed. The agent may have been sent them before.
    outdated: list[Row]
    fixes: list["Item"]


def for_prompt(workspace: Workspace, prompt: str, already_sent: Container[str] = (), most: int = 5) -> list[Row]:
    """Returns the few entries that are relevant to the user's prompt, except those already sent."""
    from agent_mem.search.threshold import relevant_to_prompt

    places = places_in_prompt(workspace, prompt)

    def query(sources: Sources) -> list[Row]:
        with sources.reading():
            rows = [*_in_scope_of(sources, prompt, places), *relevant_to_prompt(sources, prompt, most)]
        return list({row.entry.id: row for row in rows}.values())[:most]

    return admit(workspace, Audience(takes_archived=True, already_sent=already_sent, places=places), query).rows


def unconfirmed_for_prompt(workspace: Workspace, event: Event, already_sent: Container[str]) -> list["Item"]:
    """Returns other sessions' items that bear on the prompt. These are the ones for which the snapshot had no room."""

    def share_in_prompt(item: "Item") -> float:
        from agent_mem.workspace.inbox import subject_of

        shared = subject_of(item.text) & subject_of(event.prompt)
        return len(shared) / len(subject_of(item.text)) if len(shared) > 1 else 0

    def is_relevant(item: "Item") -> bool:
        return not item.error and item.session != event.session and share_in_prompt(item) >= _SHARE_OF_ITEM

    items = admit(workspace, Audience(already_sent=already_sent), wanted_item=is_relevant).items
    return sorted(items, key=share_in_prompt, reverse=True)[:_MAX_UNCONFIRMED]


def _in_scope_of(sources: Sources, prompt: str, places: list[str]) -> list[Row]:
    """Returns entries whose scope covers the work. That says much already, so any two words of the prompt will do."""
    rows = sources.each(partial(foremost_in_scope, paths=places, limit=_MAX_SCOPED_CANDIDATES)) if places else []
    if not rows:
        return []
    from agent_mem.model.text.similarity import terms_of

    asked = terms_of(" ".join(word for word in prompt[:2000].split() if "/" not in word))
    shared = {row.num: len(asked & terms_of(row.entry.wording)) for row in rows}
    return sorted((row for row in rows if shared[row.num] > 1), key=lambda row: -shared[row.num])[:_MAX_SCOPED]


def for_tool(workspace: Workspace, event: Event, already_sent: Container[str], most: int) -> ToolNotes:
    """Returns the lessons and fixes that match a command's failure, and the entries about the touched code."""
    from agent_mem.ops.session.touched_code import TouchedCode

    code = TouchedCode(workspace, event)
    has_failed = _has_failed(event)
    if not code.paths and not code.places and not has_failed:
        return ToolNotes([], [], [])

    fixes = _earlier_fixes(workspace, event.output, already_sent)[: min(1, most)] if has_failed else []

    def unsent(sources: Sources) -> list[Row]:
        rows = []
        if has_failed:
            from agent_mem.search.threshold import matching_error

            lessons = sources.narrowed(kinds=("lesson", "mistake"))
            rows += matching_error(lessons, event.command, event.output, _MAX_LESSONS)
        by_id = {row.entry.id: row for row in (*rows, *sources.each(code.notes)) if row.entry.id not in already_sent}
        return list(by_id.values())[: most - len(fixes)]

    audience = Audience(takes_archived=True, places=code.places)
    rows, outdated = (admit(workspace, audience, query).rows for query in (unsent, in_each(code.outdated_notes)))
    return ToolNotes(rows, outdated, fixes)


def _earlier_fixes(workspace: Workspace, output: str, already_sent: Container[str]) -> list["Item"]:
    """Returns the inbox's fixes for the error in this output, newest first."""

    def is_for_this_error(item: "Item") -> bool:
        from agent_mem.model.text.error_lines import has_same_error

        return has_same_error(output, item.error)

    return admit(workspace, Audience(already_sent=already_sent), wanted_item=is_for_this_error).items


def _has_failed(event: Event) -> bool:
    from agent_mem.ops.session.shell_words import only_shows_text, simple_commands

    # The exit code is that of the last command alone, so in `pytest | tail` it proves nothing.
    commands = simple_commands(event.command)
    if event.failed or (event.failed is not None and len(commands) < 2):
        return bool(event.failed)
    # A file or a diff that is shown may speak of errors without there being one.
    if event.failed is not None and all(map(only_shows_text, commands)):
        return False
    tail = event.output[-4000:].lower()
    return any(sign in tail for sign in _SIGNS_OF_FAILURE)
