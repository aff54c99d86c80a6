"""The `amem pin` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.save.pins import Moved, pin


@subcommand("pin", "amem pin memory/deploy.md")
@click.argument("path")
def command(invocation: Invocation, path: str) -> None:
    """Move a file to system/, so that every snapshot has it in full."""

    def view(moved: Moved) -> str:
        source, target = moved
        return f"Already pinned: {source}" if source == target else f"PINNED: {source} → {target}"

    invocation.print_confirmation(invocation.run(pin, path), view)
