"""Declares a command to click, with the global options and amem's rules for free text."""

from collections.abc import Callable
from typing import Any

import click

from agent_mem.cli.given_options import check_options
from agent_mem.cli.options import GLOBAL_OPTIONS
from agent_mem.cli.plain import HotCommand

# This prefix stops click from parsing text that starts with a dash as an option. No real argument can contain a NUL.
_TEXT_MARK = "\0"


def global_options(*, hidden: bool) -> list[click.Parameter]:
    """Returns the options that work both before and after a command."""

    def store_value(context: click.Context, option: click.Parameter, value: object) -> None:
        if value and option.name and context.obj:
            setattr(context.obj, option.name, value)

    return [
        *(option.for_click(callback=store_value, hidden=hidden, expose_value=False) for option in GLOBAL_OPTIONS),
        # The npm tool accepted and ignored these flags, so scripts may still pass them.
        click.Option(("--no-fetch", "--compare", "--landscape"), is_flag=True, hidden=True, expose_value=False),
    ]


class Group(click.Group):
    """A group of commands that refuses an option given twice with different values."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        rest = super().parse_args(ctx, list(args))
        check_options(ctx, args)
        return rest


class Subcommand(click.Command):
    """A command that also accepts the global options, and free text that starts with a dash, such as a bullet."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        own_flags = {name for param in self.params for name in param.opts}
        self.params += [option for option in global_options(hidden=True) if own_flags.isdisjoint(option.opts)]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        takes_value = {name for p in self.params if isinstance(p, click.Option) and not p.is_flag for name in p.opts}
        marked = [
            _TEXT_MARK + word if previous not in takes_value and _is_text(word, takes_value) else word
            for previous, word in zip(["", *args], args, strict=False)
        ]
        rest = super().parse_args(ctx, list(marked))
        check_options(ctx, marked)
        ctx.params = {name: _unmarked(value) for name, value in ctx.params.items()}
        return rest

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Prints the example unindented, because an indented `EOF` does not end a here-document."""
        from agent_mem.store.shell import with_local_stdin

        formatter.write(with_local_stdin(f"\nExample:\n{self.epilog}\n"))


class QueryCommand(Subcommand):
    """A search command. If an unknown flag such as `--force` is its only query word, it searches for that flag."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = {name: p for p in self.get_params(ctx) if isinstance(p, click.Option) for name in p.opts}
        takes_value = {name for name, option in known.items() if not option.is_flag}
        # These are the positions of the words that are neither a known option nor an option's value.
        query_positions = [
            position
            for position, (previous, word) in enumerate(zip(["", *args], args, strict=False))
            if previous not in takes_value and word.partition("=")[0] not in known and word[:2] not in takes_value
        ]
        if len(query_positions) == 1 and args[query_positions[0]] != "--":
            args = [_TEXT_MARK + word if position in query_positions else word for position, word in enumerate(args)]
        return super().parse_args(ctx, args)


def _is_text(word: str, takes_value: set[str]) -> bool:
    """Whether the word starts with a dash but is text and not an option, like `- a bullet` or `-5`."""
    name = word.partition("=")[0]
    is_flag_like = word in ("-", "--") or word.lstrip("-")[:1].isalpha()
    return word.startswith("-") and name not in takes_value and (len(word.split()) > 1 or not is_flag_like)


def _unmarked(value: Any) -> Any:
    """Returns a parsed value without the `_TEXT_MARK` that was added for parsing."""
    if isinstance(value, tuple):
        return tuple(map(_unmarked, value))
    return value.removeprefix(_TEXT_MARK) if isinstance(value, str) else value


def subcommand(name: str, example: str, *, is_query: bool = False) -> Callable[[Callable[..., None]], click.Command]:
    """Returns a decorator that declares a command. Its function receives the `Invocation` as the first argument."""

    def declare(function: Callable[..., None]) -> click.Command:
        decorator = click.command(name, cls=QueryCommand if is_query else Subcommand, epilog=example)
        return decorator(click.pass_obj(function))

    return declare


def for_click(name: str, command: HotCommand) -> click.Command:
    words = [click.Argument([command.words], nargs=-1, required=True)] if command.words else []
    kind = QueryCommand if command.words == "query" else Subcommand
    return kind(
        name,
        callback=click.pass_obj(command.function),
        params=[*words, *(option.for_click() for option in command.options)],
        help=command.function.__doc__,
        epilog=command.example,
    )
