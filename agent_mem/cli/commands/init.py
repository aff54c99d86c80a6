from typing import Any

import click

from agent_mem.cli.client_flags import client_flags, with_clients
from agent_mem.cli.invocation import Invocation, subcommand
from agent_mem.ops.init import init
from agent_mem.views import upkeep


@subcommand("init", "amem init")
@click.option("--force", is_flag=True, help="Add what an existing store lacks. No file is replaced.")
@click.option("--follow-git", is_flag=True, help="Keep a memory branch for each git branch of the project.")
@client_flags()
def command(invocation: Invocation, **given: Any) -> None:
    """Make .context/ in this project.

    It also installs the skill, and syncs the rule files that it finds and those of the agents named.
    """
    invocation.may_create_store = True
    invocation.confirm(invocation.run(init, **with_clients(given)), upkeep.initialized)
