"""The `amem push` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.share.push import push
from agent_mem.views import sharing as views


@subcommand("push", "amem push --remote git@example.com:team/memory.git")
@click.option("--remote", metavar="URL", help="Any git remote. It is kept for next time.")
@click.option("--origin", is_flag=True, help="Use the project's own origin, but no branch. It is kept for next time.")
@options.yes("Agree to the first push to the project's origin.")
@click.option("--after-purge", is_flag=True, help="Replace the remote's history with the purged one.")
def command(invocation: Invocation, **params: Any) -> None:
    """Send memory to teammates, merging theirs first."""
    if params["origin"] and params["remote"]:
        raise click.UsageError("Give --origin or --remote, not both.", click.get_current_context())
    result = invocation.run(push, **params)
    show = invocation.ask_for_yes if result.needs_yes else invocation.print_confirmation
    show(result, views.pushed)
