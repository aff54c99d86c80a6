"""The `amem show` command."""

from typing import Any

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.find.search import show
from agent_mem.views import entries


@subcommand("show", "amem show k3f9")
@click.argument("id")
@click.option("--history", is_flag=True, help="Who changed what, and when.")
def command(invocation: Invocation, **params: Any) -> None:
    """Print one entry whole. Any unambiguous start of its id will do."""
    invocation.print_result(invocation.run(show, **params), entries.full_entry)
