import click

from agent_mem.cli.invocation import Invocation, subcommand, text_from
from agent_mem.ops.revise import evolve
from agent_mem.views import life_cycle


@subcommand("evolve", 'amem evolve k3f9 "Still true after the move to Postgres 17"')
@click.argument("id")
@click.argument("note", nargs=-1, required=True)
def command(invocation: Invocation, id: str, note: tuple[str, ...]) -> None:
    """Add a dated note to an entry."""
    invocation.confirm(invocation.run(evolve, id, text_from(note)), life_cycle.evolved)
