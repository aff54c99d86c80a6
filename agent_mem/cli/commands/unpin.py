"""The `amem unpin` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.save.pins import unpin


@subcommand("unpin", "amem unpin deploy.md")
@click.argument("path")
def command(invocation: Invocation, path: str) -> None:
    """Move a pinned file back to memory/."""
    invocation.print_confirmation(
        invocation.run(unpin, path), lambda moved: f"UNPINNED: {moved.source} → {moved.target}"
    )
