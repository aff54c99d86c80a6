"""The `amem entity` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.find.topics import entity
from agent_mem.views import topics


@subcommand("entity", "amem entity postgres")
@click.argument("name", nargs=-1, required=True)
@click.option("-n", "--limit", type=click.IntRange(min=1), default=10, metavar="N", help="At most N entries (10).")
def command(invocation: Invocation, name: tuple[str, ...], limit: int) -> None:
    """Show an entity's entries, and the entities that occur with it."""
    invocation.print_result(invocation.run(entity, invocation.query_from(name), limit), topics.entity)
