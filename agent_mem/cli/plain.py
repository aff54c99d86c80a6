"""Runs the plain forms of the most frequent commands without click, whose import would be a third of their time.

Anything else goes to click, which also gives every help text and usage error.
"""

from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import Any

from agent_mem.cli.option import Option
from agent_mem.cli.options import GLOBAL_OPTIONS

HOT_COMMANDS = ("snapshot", "search", "remember")

Params = dict[str, Any]


class HotCommand:
    def __init__(
        self,
        function: Callable[..., None],
        example: str,
        options: Sequence[Option],
        words: str = "",
        is_doubtful: Callable[..., bool] = lambda **params: False,
    ) -> None:
        """`words` names the parameter that takes the bare words, if the command has one.

        `is_doubtful` gets the parameters, and says whether `function` will check them with click's help.
        """
        self.function, self.example, self.options = function, example, options
        self.words, self.is_doubtful = words, is_doubtful


def read_plain(arguments: Sequence[str]) -> tuple[HotCommand, Params, Params] | None:
    """Returns the command, its parameters and the global options. Returns None for a form that needs click."""
    rest = iter(arguments)
    given: dict[Option, list[str]] = {}
    try:
        name = _next_word(rest, GLOBAL_OPTIONS, given)
        if name not in HOT_COMMANDS:
            return None
        command: HotCommand = import_module(f"agent_mem.cli.commands.{name}").command
        words = list(iter(lambda: _next_word(rest, (*command.options, *GLOBAL_OPTIONS), given), None))
        params, common = (
            {option.name: option.value_of(given.get(option, ())) for option in options}
            for options in (command.options, GLOBAL_OPTIONS)
        )
    except ValueError:
        return None
    if bool(words) != bool(command.words) or ("-" in words and len(words) > 1):
        return None
    if words:
        params[command.words] = tuple(words)
    return None if command.is_doubtful(**params) else (command, params, common)


def _next_word(rest: Iterator[str], options: Sequence[Option], given: dict[Option, list[str]]) -> str | None:
    """Notes the options up to the next bare word in `given`, and returns that word. Raises ValueError at any other."""
    for word in rest:
        if word == "-" or not word.startswith("-"):
            return word
        flag, equals, value = word.partition("=") if word.startswith("--") else (word, "", "")
        option = next((option for option in options if flag in option.flags), None)
        if option and not option.is_flag and not equals:
            value = next(rest, "-")
        if not option or (option.is_flag and equals) or value.startswith("-"):
            raise ValueError(word)
        given.setdefault(option, []).append(value)
    return None
