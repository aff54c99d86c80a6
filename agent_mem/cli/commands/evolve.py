"""The `amem evolve` command."""

import click

from agent_mem.cli import guesses
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.revise.update import evolve
from agent_mem.views import revise


@subcommand("evolve", with_text("amem evolve k3f9 -", "Still true after the move to Postgres 17"))
@click.argument("id")
@click.argument("note", nargs=-1, required=True)
def command(invocation: Invocation, id: str, note: tuple[str, ...]) -> None:
    """Add a dated note to an entry. A NOTE of - is read from stdin."""
    if len(note) == 2 and guesses.is_whole_text(note[1]) and guesses.first_word(note) in ("add", "append", "note"):
        guesses.refuse(note[0], with_text("amem evolve ID -"))
    invocation.print_confirmation(invocation.run(evolve, id, invocation.text_from(note)), revise.evolved)
