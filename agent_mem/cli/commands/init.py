"""The `amem init` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.client_flags import client_flags, with_clients
from agent_mem.cli.invocation import Invocation, echo
from agent_mem.cli.progress import progress_bar
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.init import init
from agent_mem.views import importing, upkeep


@subcommand("init", "amem init")
@click.option("--force", is_flag=True, help="Add what an existing store lacks. No file is replaced.")
@click.option("--follow-git", is_flag=True, help="Keep a memory branch for each git branch of the project.")
@click.option("--from-claude", is_flag=True, help="Import Claude Code's memory and past sessions of this project.")
@click.option("--from-codex", is_flag=True, help="Import AGENTS.md and Codex's past sessions of this project.")
@options.dry_run()
@client_flags()
def command(invocation: Invocation, **params: Any) -> None:
    """Make .context/ in this project.

    It also installs the skill, and syncs the rule files that it finds and those of the agents named.
    """
    invocation.may_create_store = True
    progress = None if invocation.quiet else progress_bar("Importing")
    result = invocation.run(init, progress=progress, **with_clients(params))
    invocation.print_confirmation(result, lambda done: upkeep.initialized(done, forced=params["force"]))
    for imported in result.imports:
        if imported.skipped:
            echo(importing.skipped(imported), error=True)
