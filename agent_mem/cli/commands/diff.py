"""The `amem diff` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.branches.merge import diff
from agent_mem.views import branches as views


@subcommand("diff", "amem diff try-sse --verbose")
@click.argument("name")
@click.option("--verbose", is_flag=True, help="Every change, whole.")
def command(invocation: Invocation, name: str, verbose: bool) -> None:
    """Show what a branch would bring to main."""
    invocation.print_result(
        invocation.run(diff, name), lambda result: views.diff(result, verbose or invocation.verbose)
    )
