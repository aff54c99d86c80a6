"""The `amem uninstall` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.client_flags import allow_no_store, client_flags, with_clients
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.install.install import uninstall
from agent_mem.views import install


@subcommand("uninstall", "amem uninstall")
@client_flags()
@click.option("--global", "globally", is_flag=True, help="Undo `install --global`.")
@click.option("--everything", is_flag=True, help="Also the skill and rule blocks that were there before `install`.")
@click.option("--local", is_flag=True, help="Undo `install --local`. No file that git tracks is changed.")
@options.dry_run()
def command(invocation: Invocation, **params: Any) -> None:
    """Undo `install`, and keep the memory.

    With no flag, it is for every agent.
    """
    if params["local"] and params["globally"]:
        raise click.UsageError("Give --local or --global, not both.", click.get_current_context())
    allow_no_store(invocation)
    invocation.print_confirmation(invocation.run(uninstall, **with_clients(params)), install.uninstalled)
