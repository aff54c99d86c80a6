"""The `amem share` command."""

from typing import Any

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.share.share_file import share
from agent_mem.views import tracking


@subcommand("share", "amem share --output memory.json")
@click.option("-o", "--output", metavar="PATH", help="The file to write, if not one in the project's folder.")
def command(invocation: Invocation, **params: Any) -> None:
    """Write the store as one file, for `amem import`."""
    invocation.print_confirmation(invocation.run(share, **params), tracking.shared)
