"""The `amem install` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.client_flags import allow_no_store, client_flags, with_clients
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.install.install import install
from agent_mem.views.install import installed


@subcommand("install", "amem install --claude --mcp")
@client_flags()
@click.option("--global", "globally", is_flag=True, help="In your home folder, for every project that has a store.")
@click.option("--mcp", is_flag=True, help="Register the MCP server too.")
@click.option("--force", is_flag=True, help="Replace skill and command files that are edited or your own.")
@click.option("--local", is_flag=True, help="For you only: no file that git tracks is changed, now or later.")
@options.dry_run()
def command(invocation: Invocation, **params: Any) -> None:
    """Set up the skill, rules and hooks that give agents their memory.

    With no flag, it is for the agents found in the project, or else in your home folder.
    """
    if params["local"] and params["globally"]:
        raise click.UsageError("Give --local or --global, not both.", click.get_current_context())
    allow_no_store(invocation)
    invocation.print_confirmation(invocation.run(install, **with_clients(params)), installed)
