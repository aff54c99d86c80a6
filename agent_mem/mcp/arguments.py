"""Parses and validates a tool's arguments as the command line does. The SDK alone would silently drop unknown ones."""

from collections.abc import Collection
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model.entry import IMPORTANCES
from agent_mem.model.text.argument_values import importance_named, kinds_named, list_items
from agent_mem.model.text.command_words import ADDING, CLOSING, COMMAND_FOR, DELETING, REOPENING, asks_for_a_list

# Gemini CLI's models add this scheduling hint to tool calls. It has nothing to do with memory, so it is ignored.
_IGNORED_ARGUMENTS = ("wait_for_previous",)
_TEXT_ARGUMENTS = ("text", "problem", "resolution", "message", "query")


def read_arguments(tool: str, known: Collection[str], given: dict[str, Any]) -> dict[str, Any]:
    """Returns the arguments in the form that the tool's schema expects. A null counts as an absent argument."""
    given = {name: value for name, value in given.items() if value is not None and name not in _IGNORED_ARGUMENTS}
    if unknown := [name[:40] for name in given if name not in known]:
        raise AmemError(
            f"{tool} has no argument {', '.join(map(repr, unknown))}, so nothing was done.",
            f"Its arguments are: {', '.join(known)}.",
        )
    if tool == "update" and given.get("tags") == "":
        raise AmemError("tags is empty.", "Leave it out to keep the tags, or give [] to remove them.")
    if tool == "update" and given.get("scope") == "":
        raise AmemError("scope is empty.", "Leave it out to keep the scope, or give [] to remove it.")
    for name in _TEXT_ARGUMENTS:
        if isinstance(given.get(name), str):
            _check_text(tool, name, given[name].strip())
    return {name: _normalize(name, value) for name, value in given.items() if (name, value) != ("importance", "")}


def _normalize(name: str, value: Any) -> Any:
    """Normalizes a list, kind or importance. Any other value is returned unchanged, for the SDK to validate."""
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        return value
    if name in ("tags", "refs", "scope", "ids"):
        return list(filter(None, list_items(items)))
    if name == "kind":
        return ",".join(kinds_named(items))
    return importance_named(value) if name == "importance" and isinstance(value, str) else value


def _check_text(tool: str, name: str, given: str) -> None:
    """Refuses a text that was meant as a subcommand or a setting, such as `list` or `done`."""
    text, hint = given.lower(), ""
    if text == "-":
        hint = f"A tool has no stdin: give the words themselves as {name}."
    elif tool == "recall" and asks_for_a_list([text]):
        hint = "Leave out query to list the newest entries. To search for this word, put it in double quotes."
    elif tool == "remember" and (text in COMMAND_FOR or given in ADDING):
        hint = "Give the fact as a sentence. The recall tool lists and searches."
    elif tool in ("update", "handoff") and text in (*CLOSING, *REOPENING):
        hint = "To close a task give done=true, and to open it again done=false. Leave out text."
    elif tool == "update" and text.removeprefix("importance=") in IMPORTANCES:
        hint = "Give it as importance, and leave out text."
    elif tool == "update" and text in DELETING:
        hint = "The forget tool removes an entry."
    if hint:
        raise AmemError(f"{tool} would take {text!r} literally, so nothing was done.", hint)
