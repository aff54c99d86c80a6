"""What all commands share: the global options, the workspace, standard input and output."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Concatenate, ParamSpec, TypeVar

import click

from agent_mem.cli.given_options import check_options, layout
from agent_mem.model import limits
from agent_mem.model.encoding import decode
from agent_mem.model.text.frame_tags import without_frames
from agent_mem.store.locate import existing_folder, store_for_project
from agent_mem.workspace import runner
from agent_mem.workspace.workspace import Workspace

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# No argument can hold a NUL, so it can mark those that only look like options.
_TEXT_MARK = "\0"
_STDIN_IS_READ = "amem.stdin_is_read"


def echo(text: str, *, error: bool = False, end: str = "\n", exact: bool = False) -> None:
    """Print as bytes, so that no console's code page can refuse them. Only `exact` text keeps an agent's frame tags."""
    if not exact:
        text = without_frames(text)
    stream = sys.stderr if error else sys.stdout
    # A reader that has left changes neither what the command does nor its exit code.
    with suppress(BrokenPipeError):
        stream.buffer.write((text + end).encode(errors="replace"))
        stream.buffer.flush()


class Invocation:
    def __init__(self) -> None:
        self.directory = "."
        self.branch: str | None = None
        self.json = self.quiet = self.verbose = False
        self.exit_code = 0
        # For the commands that may make a store, and so look for it only in this folder.
        self.may_create_store = False

    def run(
        self,
        operation: Callable[Concatenate[Workspace, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        folder = existing_folder(self.directory)
        store = store_for_project(folder) if self.may_create_store else None
        workspace = runner.open_workspace(folder, self.branch, store=store)
        try:
            return runner.run(workspace, operation, *args, **kwargs)
        finally:
            for warning in workspace.warnings:
                echo(f"Warning: {warning}", error=True)

    def answer(self, result: Result, view: Callable[[Result], str], *, exact: bool = False) -> None:
        """Print what the user asked to see."""
        if self.json:
            from agent_mem.views.data import to_json

            echo(to_json(result), exact=True)
        else:
            echo(view(result), exact=exact)

    def confirm(self, result: Result, view: Callable[[Result], str]) -> None:
        """Print what was done, unless told to be quiet."""
        if self.json or not self.quiet:
            self.answer(result, view)

    def ask_for_yes(self, result: Result, view: Callable[[Result], str]) -> None:
        """Print what would be done. It is a failure, so that nobody takes it as done."""
        self.answer(result, view)
        echo("Nothing was changed. Run it again with --yes to go ahead.", error=True)
        self.exit_code = 1

    def fail(self, message: str, hint: str) -> None:
        echo(f"Error: {message}\n{hint}".rstrip(), error=True)
        if self.json:
            self.answer({"error": message, "hint": hint}, str)


def text_from(words: Sequence[str], *, or_stdin: bool = False, limit: int = limits.MIB) -> str:
    """The words as one text. A lone `-` reads standard input, and with `or_stdin` so do no words."""
    context = click.get_current_context()
    if list(words) != ["-"] and (words or not or_stdin):
        # A dash that opens several words is a bullet.
        has_stray_dash = "-" in (words if len(words) == 2 else words[-1:])
        if has_stray_dash and not layout().literal:
            raise click.UsageError("Give the text as words, or as `-` alone to read it from stdin.", context)
        return " ".join(words)
    if context.meta.get(_STDIN_IS_READ):
        raise click.UsageError("Only one text can be `-`, since there is one stdin.", context)
    context.meta[_STDIN_IS_READ] = True
    if not sys.stdin or (not words and sys.stdin.isatty()):
        return ""
    data = sys.stdin.buffer.read(limit + 1)
    limits.check_size("Standard input", len(data), limit)
    return decode(data, "Standard input")


def option_text(value: str | None) -> str | None:
    """The value of an option that takes free text, where `-` reads standard input."""
    return value and text_from([value])


def content_from(words: Sequence[str], content: str | None, limit: int = limits.MIB) -> str:
    """The text of a command that takes it as words, as `--content` or on standard input."""
    if words and content is not None:
        # The npm tool gave the option precedence, and scripts may rely on that.
        echo("Warning: Used --content and left out the words beside it. Give the text in one way.", error=True)
    return text_from(words if content is None else [content], or_stdin=True, limit=limit)


def query_from(words: Sequence[str]) -> str:
    return text_from(words).rstrip("\r\n")


def global_options(*, hidden: bool) -> list[click.Parameter]:
    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        if value and option.name and context.obj:
            setattr(context.obj, option.name, value)

    def option(*names: str, **settings: Any) -> click.Option:
        settings = {"callback": keep, "hidden": hidden, **settings}
        return click.Option(names, expose_value=False, **settings)

    return [
        option("-C", "directory", metavar="DIR", help="Work as if started in DIR."),
        option("--branch", metavar="NAME", help="Use this memory branch for this command."),
        option("--json", is_flag=True, help="Print one JSON object."),
        option("-q", "--quiet", is_flag=True, help="Print no confirmation."),
        option("--verbose", is_flag=True, help="Show a traceback with an error."),
        # The npm tool took these and did nothing.
        option("--no-fetch", "--compare", "--landscape", is_flag=True, hidden=True, callback=None),
    ]


class Group(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        rest = super().parse_args(ctx, list(args))
        check_options(ctx, args)
        return rest


class Subcommand(click.Command):
    """Takes the global options too, and free text that starts with a dash, such as a bullet."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        own = {name for param in self.params for name in param.opts}
        self.params += [option for option in global_options(hidden=True) if own.isdisjoint(option.opts)]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        takes_value = {name for p in self.params if isinstance(p, click.Option) and not p.is_flag for name in p.opts}
        marked = [
            _TEXT_MARK + word if before not in takes_value and _is_text(word, takes_value) else word
            for before, word in zip(["", *args], args, strict=False)
        ]
        rest = super().parse_args(ctx, list(marked))
        check_options(ctx, marked)
        ctx.params = {name: _unmarked(value) for name, value in ctx.params.items()}
        return rest

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Print the example unindented, since an indented `EOF` does not end a here-document."""
        formatter.write(f"\nExample:\n{self.epilog}\n")


class QueryCommand(Subcommand):
    """With no other query, an unknown flag such as `--force` is what the user looks for."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = {name: p for p in self.get_params(ctx) if isinstance(p, click.Option) for name in p.opts}
        takes_value = {name for name, option in known.items() if not option.is_flag}
        free = [
            at
            for at, (before, word) in enumerate(zip(["", *args], args, strict=False))
            if before not in takes_value and word.partition("=")[0] not in known and word[:2] not in takes_value
        ]
        if len(free) == 1 and args[free[0]] != "--":
            args = [_TEXT_MARK * (at in free) + word for at, word in enumerate(args)]
        return super().parse_args(ctx, args)


def _is_text(word: str, takes_value: set[str]) -> bool:
    name = word.partition("=")[0]
    is_flag_like = word in ("-", "--") or word.lstrip("-")[:1].isalpha()
    return word.startswith("-") and name not in takes_value and (len(word.split()) > 1 or not is_flag_like)


def _unmarked(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_unmarked, value))
    return value.removeprefix(_TEXT_MARK) if isinstance(value, str) else value


def subcommand(name: str, example: str, *, is_query: bool = False) -> Callable[[Callable[..., None]], click.Command]:
    """Declares a command, whose function gets the Invocation first."""

    def declare(function: Callable[..., None]) -> click.Command:
        return click.command(name, cls=QueryCommand if is_query else Subcommand, epilog=example)(
            click.pass_obj(function)
        )

    return declare
