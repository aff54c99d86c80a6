"""Answers a shell's request for completions.

Everything that completion needs is declared here and not in the commands, so that an ordinary run loads none of it.
"""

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

# A source takes the context and the prefix typed so far, and returns the candidates.
Source = Callable[[click.Context, str], list[Candidate]]


def _from_store(operation: Callable[..., list[Candidate]], *arguments: Any) -> Source:
    """Returns a source that gets its candidates from the store. It offers none if the store cannot be read."""

    def source(context: click.Context, prefix: str) -> list[Candidate]:
        invocation: Invocation = context.obj
        with suppress(AmemError):
            workspace = open_workspace(invocation.directory, invocation.branch, caller=COMPLETION)
            return run(workspace, operation, prefix, *arguments)
        return []

    return source


def _from_words(words: Iterable[str]) -> Source:
    """Returns a source that offers a fixed list of words."""
    return lambda _, prefix: [Candidate(word) for word in words if word.startswith(prefix)]


def _both(first: Source, second: Source) -> Source:
    return lambda context, prefix: first(context, prefix) + second(context, prefix)


def _setting(context: click.Context, prefix: str) -> list[Candidate]:
    """Completes `config set KEY VALUE`, one word at a time."""
    match tuple(context.params.get("words") or ()):
        case ():
            return _from_words(("set",))(context, prefix)
        case ("set",):
            return [Candidate(key, setting.meaning) for key, setting in SETTINGS.items() if key.startswith(prefix)]
        case ("set", key) if key in SETTINGS:
            is_boolean = isinstance(SETTINGS[key].default, bool)
            return _from_words(("true", "false") if is_boolean else SETTINGS[key].choices)(context, prefix)
    return []


def _reflect_action(context: click.Context, prefix: str) -> list[Candidate]:
    return [] if context.params.get("words") else _from_words(("gather", "save", "history", "defrag"))(context, prefix)


def _command_name(context: click.Context, prefix: str) -> list[Candidate]:
    root = context.find_root()
    return _from_words(root.command.list_commands(root) if isinstance(root.command, click.Group) else ())(
        context, prefix
    )


_ID, _ANY_ID = _from_store(completions.ids, CURRENT), _from_store(completions.ids, ANY_STATE)
_BRANCH, _TOPIC, _PATH = (
    _from_store(completions.branches),
    _from_store(completions.topics),
    _from_store(completions.paths),
)
_MEMORY_FILE = _from_store(completions.paths, ("memory/",))

# A key is an option's flag, or "COMMAND NAME" for an option or argument of one command.
# A value of "file" or "dir" leaves the completion to the shell.
SOURCES: dict[str, Source | str] = {
    "-C": "dir",
    **dict.fromkeys(("--output", "--ref", "--path", "import source"), "file"),
    **dict.fromkeys(("--branch", "switch name", "diff name", "merge name", "branch name", "spawn name"), _BRANCH),
    **dict.fromkeys(("--supersedes", "--accept", "update id", "evolve id"), _ID),
    **dict.fromkeys(("show id", "purge ids"), _ANY_ID),
    "undo commit": _from_store(completions.commits),
    **dict.fromkeys(("--tag", "--tags"), _from_store(completions.tags)),
    **dict.fromkeys(("--topic", "get topic", "entity name"), _TOPIC),
    **dict.fromkeys(("read path", "write path"), _PATH),
    **dict.fromkeys(("--file", "pin path"), _MEMORY_FILE),
    "unpin path": _from_store(completions.paths, ("system/",)),
    "forget targets": _both(_ID, _MEMORY_FILE),
    "restore targets": _both(
        _from_store(completions.ids, ("archived", "superseded", "forgotten")),
        _from_store(completions.paths, ("archive/",)),
    ),
    "--kind": _from_words(KINDS),
    "--importance": _from_words(IMPORTANCES),
    "config words": _setting,
    "reflect words": _reflect_action,
    "help name": _command_name,
}


def names_of(command: click.Command, parameter: click.Parameter) -> list[str]:
    """Returns the keys under which `SOURCES` may list the parameter, the most specific first."""
    return [f"{command.name} {name}" for name in parameter.opts] + parameter.opts


def _items(shell: str, source: Source | str, context: click.Context, prefix: str) -> list[CompletionItem]:
    """Returns the source's candidates in the form that click sends to the shell."""
    if isinstance(source, str):
        return [CompletionItem(prefix, type=source)]
    # Bash inserts a candidate unquoted, so special characters need a backslash. click's script for bash removes one
    # level of backslashes, so three are written.
    escape = partial(re.sub, r"[^\w@%+=:,./-]", r"\\\\\\\g<0>") if shell == "bash" else str
    candidates = source(context, prefix)
    return [CompletionItem(escape(value), help=shortened(meaning, 60) or None) for value, meaning in candidates]


def _attach_sources(command: click.Command, shell: str) -> None:
    """Makes each of the command's parameters complete from its source, if it has one."""
    for parameter in command.params:
        source = next(filter(None, map(SOURCES.get, names_of(command, parameter))), None)
        if source:
            parameter.shell_complete = partial(_items, shell, source)  # type: ignore[method-assign]


def _completer(amem: click.Group, shell: str) -> ShellComplete:
    return _SHELLS[shell](amem, {"obj": Invocation()}, "amem", "_AMEM_COMPLETE")


def script(amem: click.Group, shell: str) -> str:
    """Returns the script that sets up completion in the shell."""
    return _completer(amem, shell).source().rstrip()


def print_completions(amem: click.Group, request: str) -> int:
    """Prints the completions for the current line, and returns the exit code.

    `request` is the value that the script puts in `_AMEM_COMPLETE`, such as `bash_complete`.
    """
    shell = request.removesuffix("_complete")
    if shell not in _SHELLS:
        return 1
    completer = _completer(amem, shell)
    # Only the commands that are named on the line are imported.
    named = (amem.get_command(click.Context(amem), word) for word in completer.get_completion_args()[0])
    for command in (amem, *filter(None, named)):
        _attach_sources(command, shell)
    echo(completer.complete(), exact=True)
    return 0
