"""The `amem get` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.progress import progress_bar
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.find.topics import get
from agent_mem.views import topics


@subcommand("get", "amem get auth")
@click.argument("topic", nargs=-1, required=True)
@click.option("-n", "--limit", type=click.IntRange(min=1), default=10, metavar="N", help="At most N of each (10).")
def command(invocation: Invocation, topic: tuple[str, ...], limit: int) -> None:
    """Show a topic's entries and lessons, or else search for it."""
    invocation.print_result(
        invocation.run(get, invocation.query_from(topic), limit, progress=progress_bar("Embedding")), topics.topic
    )
