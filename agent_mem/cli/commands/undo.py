"""The `amem undo` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.revise.undo import undo
from agent_mem.views import revise


@subcommand("undo", "amem undo")
@click.argument("commit", required=False)
def command(invocation: Invocation, commit: str | None) -> None:
    """Reverse amem's newest change to text or settings, or a commit from `amem log`. All written since stays."""
    invocation.print_confirmation(invocation.run(undo, commit), revise.undone)
