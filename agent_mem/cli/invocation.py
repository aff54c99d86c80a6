"""What all commands share: the values of the global options, the workspace, standard input and output."""

import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Concatenate, ParamSpec, TypeVar

from agent_mem.model import limits
from agent_mem.model.encoding import decode
from agent_mem.model.text.frame_tags import without_frames
from agent_mem.store.locate import existing_folder, store_for_project
from agent_mem.store.personal import personal_root
from agent_mem.workspace import runner
from agent_mem.workspace.workspace import Workspace

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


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
        self._has_read_stdin = False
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

    def text_from(self, words: Sequence[str], *, or_stdin: bool = False, limit: int = limits.MIB) -> str:
        """Joins the words into one text. It reads stdin for a lone `-`, and with `or_stdin` also for no words."""
        if list(words) != ["-"] and (words or not or_stdin):
            # A dash at the end, or before a single word, was probably meant as stdin. Before several it is a bullet.
            has_stray_dash = "-" in words[-1:] or (len(words) == 2 and words[0] == "-")
            if has_stray_dash:
                from agent_mem.cli.given_options import refuse_unless_literal

                refuse_unless_literal("Give the text as words, or as `-` alone to read it from stdin.")
            return " ".join(words)
        if self._has_read_stdin:
            import click

            raise click.UsageError("Only one text can be `-`, since there is one stdin.", click.get_current_context())
        self._has_read_stdin = True
        if not sys.stdin or (not words and sys.stdin.isatty()):
            return ""
        data = sys.stdin.buffer.read(limit + 1)
        limits.check_size("Standard input", len(data), limit)
        return decode(data, "Standard input")

    def option_text(self, value: str | None) -> str | None:
        """Returns the value of an option that takes free text, reading stdin if the value is `-`."""
        return value and self.text_from([value])

    def content_from(self, words: Sequence[str], content: str | None, limit: int = limits.MIB) -> str:
        """Returns the text for a command that accepts it as words, as `--content` or on stdin."""
        if words and content is not None:
            # The npm tool gave the option precedence, and scripts may rely on that.
            echo("Warning: Used --content and left out the words beside it. Give the text in one way.", error=True)
        return self.text_from(words if content is None else [content], or_stdin=True, limit=limit)

    def query_from(self, words: Sequence[str]) -> str:
        """Returns the words, or stdin for `-`, as a search query without a trailing line break."""
        return self.text_from(words).rstrip("\r\n")
