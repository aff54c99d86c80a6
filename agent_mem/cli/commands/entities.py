"""The `amem entities` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.find.topics import entities
from agent_mem.views import topics


@subcommand("entities", "amem entities --limit 50")
@click.option("-n", "--limit", type=click.IntRange(min=1), default=30, metavar="N", help="At most N entities (30).")
def command(invocation: Invocation, limit: int) -> None:
    """List what the entries are about, with counts."""
    invocation.print_result(invocation.run(entities, limit), topics.entities)
