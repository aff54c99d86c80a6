"""The `amem switch` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.branches.manage import switch


@subcommand("switch", "amem switch main")
@click.argument("name")
def command(invocation: Invocation, name: str) -> None:
    """Choose this worktree's memory branch."""
    invocation.print_confirmation(
        invocation.run(switch, name), lambda result: f"SWITCHED: {result.previous} → {result.branch}"
    )
