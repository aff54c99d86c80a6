"""The `amem restore` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.revise.restore import restore
from agent_mem.views import revise


@subcommand("restore", "amem restore k3f9\namem restore memory/api.md")
@click.argument("targets", nargs=-1, required=True, metavar="ID|PATH...")
@click.option("--local", is_flag=True, help="Reverse `forget --local`.")
def command(invocation: Invocation, targets: tuple[str, ...], local: bool) -> None:
    """Bring entries or files back from the archive."""
    invocation.print_confirmation(invocation.run(restore, *targets, local=local), revise.restored)
