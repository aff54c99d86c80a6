"""The `amem push` command."""

from typing import Any

import click

from agent_mem.cli.invocation import Invocation, subcommand
from agent_mem.ops.share.push import push
from agent_mem.views import branches as views


@subcommand("push", "amem push --remote git@example.com:team/memory.git")
@click.option("--remote", metavar="URL", help="Any git remote. It is kept for next time.")
@click.option("--after-purge", is_flag=True, help="Replace the remote's history with the purged one.")
def command(invocation: Invocation, **params: Any) -> None:
    """Send memory to teammates, merging theirs first."""
    invocation.print_confirmation(invocation.run(push, **params), views.pushed)
