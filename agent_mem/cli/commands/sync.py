"""The `amem sync` command."""

from typing import Any

import click

from agent_mem.cli.client_flags import allow_no_store, client_flags, with_clients
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.install.sync_rules import sync
from agent_mem.views import install


@subcommand("sync", "amem sync\namem sync --claude --codex --dry-run")
@client_flags()
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if a file is out of date.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@click.option("--remove", is_flag=True, help="Take the block out again.")
def command(invocation: Invocation, check: bool, dry_run: bool, **params: Any) -> None:
    """Put pinned files and important entries in agents' rule files.

    With no flag, it is for the agents found in the project.
    """
    if params["remove"]:
        allow_no_store(invocation)
    result = invocation.run(sync, dry_run=check or dry_run, **with_clients(params))
    report = invocation.print_result if result.dry_run else invocation.print_confirmation
    report(result, install.drift if check and not dry_run else install.synced)
    invocation.exit_code = 1 if check and result.changes else 0
