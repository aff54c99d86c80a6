"""Answers a shell's request for completions. No other run loads this, so the commands declare nothing for it."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import click
from click.shell_completion import BashComplete, CompletionItem, FishComplete, ShellComplete, ZshComplete

from agent_mem.cli.invocation import Invocation, echo
from agent_mem.errors import AmemError
from agent_mem.index.scope import ANY_STATE, CURRENT
from agent_mem.model.entry import IMPORTANCES, KINDS
from agent_mem.model.settings import SETTINGS
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.find import completions
from agent_mem.ops.find.completions import Candidate
from agent_mem.workspace.runner import open_workspace, run
from agent_mem.workspace.workspace import COMPLETION

_SHELLS: dict[str, type[ShellComplete]] = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}

Source = Callable[[click.Context, str], list[Candidate]]


def _stored(operation: Callable[..., list[Candidate]], *arguments: Any) -> Source:
    def source(context: click.Context, start: str) -> list[Candidate]:
        invocation: Invocation = context.obj
        with suppress(AmemError):
            workspace = open_workspace(invocation.directory, invocation.branch, caller=COMPLETION)
            return run(workspace, operation, start, *arguments)
        return []

    return source


def _words(words: Iterable[str]) -> Source:
    return lambda _, start: [Candidate(word) for word in words if word.startswith(start)]


def _both(first: Source, second: Source) -> Source:
    return lambda context, start: first(context, start) + second(context, start)


def _setting(context: click.Context, start: str) -> list[Candidate]:
    match tuple(context.params.get("words") or ()):
        case ():
            return _words(("set",))(context, start)
        case ("set",):
            return [Candidate(key, setting.meaning) for key, setting in SETTINGS.items() if key.startswith(start)]
        case ("set", key) if key in SETTINGS:
            is_switch = isinstance(SETTINGS[key].default, bool)
            return _words(("true", "false") if is_switch else SETTINGS[key].choices)(context, start)
    return []


def _reflect_action(context: click.Context, start: str) -> list[Candidate]:
    return [] if context.params.get("words") else _words(("gather", "save", "history", "defrag"))(context, start)


def _command_name(context: click.Context, start: str) -> list[Candidate]:
    root = context.find_root()
    return _words(root.command.list_commands(root) if isinstance(root.command, click.Group) else ())(context, start)


_ID, _ANY_ID = _stored(completions.ids, CURRENT), _stored(completions.ids, ANY_STATE)
_BRANCH, _TOPIC, _PATH = _stored(completions.branches), _stored(completions.topics), _stored(completions.paths)
_MEMORY_FILE = _stored(completions.paths, ("memory/",))

# By an option's long name, or by "COMMAND NAME" for one command's option or argument.
# The shell itself completes a "file" or a "dir".
SOURCES: dict[str, Source | str] = {
    "-C": "dir",
    **dict.fromkeys(("--output", "--ref", "--path", "import source"), "file"),
    **dict.fromkeys(("--branch", "switch name", "diff name", "merge name", "branch name", "spawn name"), _BRANCH),
    **dict.fromkeys(("--supersedes", "--accept", "update id", "evolve id"), _ID),
    **dict.fromkeys(("show id", "purge ids"), _ANY_ID),
    "undo commit": _stored(completions.commits),
    **dict.fromkeys(("--tag", "--tags"), _stored(completions.tags)),
    **dict.fromkeys(("--topic", "get topic", "entity name"), _TOPIC),
    **dict.fromkeys(("read path", "write path"), _PATH),
    **dict.fromkeys(("--file", "pin path"), _MEMORY_FILE),
    "unpin path": _stored(completions.paths, ("system/",)),
    "forget targets": _both(_ID, _MEMORY_FILE),
    "restore targets": _both(
        _stored(completions.ids, ("archived", "superseded", "forgotten")), _stored(completions.paths, ("archive/",))
    ),
    "--kind": _words(KINDS),
    "--importance": _words(IMPORTANCES),
    "config words": _setting,
    "reflect words": _reflect_action,
    "help name": _command_name,
}


def names_of(command: click.Command, parameter: click.Parameter) -> list[str]:
    """The keys by which SOURCES may know it."""
    return [f"{command.name} {name}" for name in parameter.opts] + parameter.opts


def _items(shell: str, source: Source | str, context: click.Context, start: str) -> list[CompletionItem]:
    if isinstance(source, str):
        return [CompletionItem(start, type=source)]
    # Bash inserts a word as it is, and click's script for it reads one level of backslashes away.
    quoted = partial(re.sub, r"[^\w@%+=:,./-]", r"\\\\\\\g<0>") if shell == "bash" else str
    found = source(context, start)
    return [CompletionItem(quoted(value), help=shortened(meaning, 60) or None) for value, meaning in found]


def _attach_sources(command: click.Command, shell: str) -> None:
    for parameter in command.params:
        source = next(filter(None, map(SOURCES.get, names_of(command, parameter))), None)
        if source:
            parameter.shell_complete = partial(_items, shell, source)  # type: ignore[method-assign]


def _completer(amem: click.Group, shell: str) -> ShellComplete:
    return _SHELLS[shell](amem, {"obj": Invocation()}, "amem", "_AMEM_COMPLETE")


def script(amem: click.Group, shell: str) -> str:
    return _completer(amem, shell).source().rstrip()


def answer(amem: click.Group, request: str) -> int:
    """`request` is what the script sets: `SHELL_complete`."""
    shell = request.removesuffix("_complete")
    if shell not in _SHELLS:
        return 1
    completer = _completer(amem, shell)
    # Only the commands on the line are loaded.
    named = (amem.get_command(click.Context(amem), word) for word in completer.get_completion_args()[0])
    for command in (amem, *filter(None, named)):
        _attach_sources(command, shell)
    echo(completer.complete(), exact=True)
    return 0
