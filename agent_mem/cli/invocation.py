"""What all commands share: the global options, the workspace, standard input and output."""

import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Concatenate, ParamSpec, TypeVar

import click

from agent_mem.cli.given_options import check_options, word_positions
from agent_mem.model import limits
from agent_mem.model.encoding import decode
from agent_mem.model.text.frame_tags import without_frames
from agent_mem.store.locate import existing_folder, store_for_project
from agent_mem.store.personal import personal_root
from agent_mem.workspace import runner
from agent_mem.workspace.workspace import Workspace

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# This prefix stops click from parsing text that starts with a dash as an option. No real argument can contain a NUL.
_TEXT_MARK = "\0"
_STDIN_IS_READ = "amem.stdin_is_read"


def echo(text: str, *, error: bool = False, end: str = "\n", exact: bool = False) -> None:
    """Prints the text as UTF-8 bytes, so that the console's code page cannot cause an encoding error.

    Tags with which agent clients frame a conversation, such as `<system>`, are neutralized unless `exact` is set.
    """
    if not exact:
        text = without_frames(text)
    stream = sys.stderr if error else sys.stdout
    # A closed pipe must change neither what the command does nor its exit code.
    with suppress(BrokenPipeError):
        stream.buffer.write((text + end).encode(errors="replace"))
        stream.buffer.flush()


class Invocation:
    """One run of `amem`. It holds the global options and the exit code, runs operations and prints their results."""

    def __init__(self) -> None:
        self.directory = "."
        self.branch: str | None = None
        self.json = self.quiet = self.verbose = self.globally = False
        self.exit_code = 0
        # A command that may create a store sets this. It then uses this folder's store, never a parent folder's.
        self.may_create_store = False

    def run(
        self,
        operation: Callable[Concatenate[Workspace, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Opens the workspace, runs the operation in it, and prints any warnings to stderr."""
        folder = existing_folder(self.directory)
        if self.globally:
            from agent_mem.workspace.personal.whole_store import open_personal

            workspace = open_personal(folder, self.branch, operation)
        elif self.may_create_store:
            workspace = runner.open_workspace(folder, self.branch, store=store_for_project(folder))
        else:
            workspace = runner.open_for(folder, self.branch, operation, *args, **kwargs)
        try:
            return runner.run(workspace, operation, *args, **kwargs)
        finally:
            for warning in workspace.warnings:
                echo(f"Warning: {warning}", error=True)

    def print_result(self, result: Result, view: Callable[[Result], str], *, exact: bool = False) -> None:
        """Prints a result that the user asked to see, as JSON or through `view`. `--quiet` does not hide it."""
        if self.json:
            from agent_mem.views.data import to_json

            echo(to_json(result), exact=True)
        else:
            echo(view(result), exact=exact)

    def print_confirmation(self, result: Result, view: Callable[[Result], str]) -> None:
        """Prints what the command did. `--quiet` hides the text, but not the JSON."""
        if self.json or not self.quiet:
            self.print_result(result, lambda result: self._naming_the_store(view(result)))

    def _naming_the_store(self, text: str) -> str:
        """With `--global`, puts the personal store's folder in place of `.context/` in a confirmation's title."""
        if not self.globally:
            return text
        return re.sub(r'^([^"\n]*?)\.context/', lambda title: f"{title[1]}{personal_root()}/", text)

    def ask_for_yes(self, result: Result, view: Callable[[Result], str]) -> None:
        """Prints what the command would do, and sets exit code 1 so that nobody thinks that it was done."""
        self.print_result(result, view)
        echo("Nothing was changed. Run it again with --yes to go ahead.", error=True)
        self.exit_code = 1

    def print_error(self, message: str, hint: str) -> None:
        """Prints the error to stderr and, with `--json`, also to stdout as JSON."""
        from agent_mem.store.shell import with_local_stdin

        hint = with_local_stdin(hint)
        echo(f"Error: {message}\n{hint}".rstrip(), error=True)
        if self.json:
            self.print_result({"error": message, "hint": hint}, str)


def text_from(words: Sequence[str], *, or_stdin: bool = False, limit: int = limits.MIB) -> str:
    """Joins the words into one text. It reads stdin for a lone `-`, and with `or_stdin` also for no words."""
    context = click.get_current_context()
    if list(words) != ["-"] and (words or not or_stdin):
        # A dash at the end, or before a single word, was probably meant as stdin. Before several words it is a bullet.
        has_stray_dash = "-" in words[-1:] or (len(words) == 2 and words[0] == "-")
        if has_stray_dash and not word_positions().literal_count:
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
    """Returns the value of an option that takes free text, reading stdin if the value is `-`."""
    return value and text_from([value])


def content_from(words: Sequence[str], content: str | None, limit: int = limits.MIB) -> str:
    """Returns the text for a command that accepts it as words, as `--content` or on stdin."""
    if words and content is not None:
        # The npm tool gave the option precedence, and scripts may rely on that.
        echo("Warning: Used --content and left out the words beside it. Give the text in one way.", error=True)
    return text_from(words if content is None else [content], or_stdin=True, limit=limit)


def query_from(words: Sequence[str]) -> str:
    """Returns the words, or stdin for `-`, as a search query without a trailing line break."""
    return text_from(words).rstrip("\r\n")


def global_options(*, hidden: bool) -> list[click.Parameter]:
    """Returns the options that work both before and after a command. Their values go to the `Invocation`."""

    def store_value(context: click.Context, option: click.Parameter, value: object) -> None:
        if value and option.name and context.obj:
            setattr(context.obj, option.name, value)

    def option(*names: str, **settings: Any) -> click.Option:
        settings = {"callback": store_value, "hidden": hidden, **settings}
        return click.Option(names, expose_value=False, **settings)

    return [
        option("-C", "directory", metavar="DIR", help="Work as if started in DIR."),
        option("--branch", metavar="NAME", help="Use this memory branch for this command."),
        option("--global", "globally", is_flag=True, help="Use your personal store instead of the project's."),
        option("--json", is_flag=True, help="Print one JSON object."),
        option("-q", "--quiet", is_flag=True, help="Print no confirmation."),
        option("--verbose", is_flag=True, help="Show a traceback with an error."),
        # The npm tool accepted and ignored these flags, so scripts may still pass them.
        option("--no-fetch", "--compare", "--landscape", is_flag=True, hidden=True, callback=None),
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
