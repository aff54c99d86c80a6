"""The `amem write` command."""

import click

from agent_mem.cli import guesses
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.model import limits
from agent_mem.model.text.command_words import ADDING
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.save.files import write
from agent_mem.views import upkeep


@subcommand("write", with_text("amem write system/conventions.md -", "Money is integer cents."))
@click.argument("path")
@click.argument("text", nargs=-1)
@click.option("--content", help="The text. Without it or TEXT, stdin is read.")
def command(invocation: Invocation, path: str, text: tuple[str, ...], content: str | None) -> None:
    """Make or replace a file in the store. A TEXT of - is read from stdin."""
    if guesses.first_word((path, *text)) in ADDING:
        guesses.refuse(path, with_text("amem write PATH -"))
    content = invocation.content_from(text, content, limits.FILE_BYTES)
    invocation.print_confirmation(invocation.run(write, path, content), upkeep.written)
