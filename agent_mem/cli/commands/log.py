"""The `amem log` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.save.commit import log
from agent_mem.views import upkeep


@subcommand("log", "amem log --last 5")
@click.option(
    "-n", "--last", "--limit", "limit", type=click.IntRange(min=1), default=20, metavar="N", help="How many (20)."
)
def command(invocation: Invocation, limit: int) -> None:
    """List the store's commits, newest first."""
    invocation.print_result(invocation.run(log, limit), upkeep.log)
