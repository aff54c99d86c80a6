"""The `amem compact` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.revise.compact import compact
from agent_mem.views import revise


@subcommand("compact", "amem compact --dry-run")
@click.option("--hard", is_flag=True, help="Archive every entry of memory/, whatever its age or importance.")
@options.dry_run()
def command(invocation: Invocation, **params: Any) -> None:
    """Archive old entries. Search still finds them."""
    invocation.print_confirmation(invocation.run(compact, **params), revise.compacted)
