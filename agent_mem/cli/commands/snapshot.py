"""The `amem snapshot` command."""

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, subcommand
from agent_mem.ops.session.snapshot import briefing, snapshot
from agent_mem.views.snapshot import snapshot as view


@subcommand("snapshot", "amem snapshot --budget 4000")
@click.option("--budget", type=options.POSITIVE, metavar="BYTES", help="Cap the whole text, pinned files too.")
def command(invocation: Invocation, budget: int | None) -> None:
    """Print what to know at the start of a session."""
    invocation.print_result(
        invocation.run(snapshot if invocation.json else briefing), lambda result: view(result, budget)
    )
