"""The `amem merge-driver` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.share.merge_driver import merge_for_git
from agent_mem.store.locate import existing_folder


@subcommand("merge-driver", "amem merge-driver %O %A %B %P")
@click.argument("base")
@click.argument("ours")
@click.argument("theirs")
@click.argument("name")
def command(invocation: Invocation, **params: str) -> None:
    """Merge one file of a tracked store. git calls this after `amem track --enable`."""
    merge_for_git(existing_folder(invocation.directory), **params)
