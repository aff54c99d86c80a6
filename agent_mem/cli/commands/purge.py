"""The `amem purge` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.revise.purge import purge
from agent_mem.views import revise


@subcommand("purge", "amem purge k3f9 --yes")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option(
    "--text", metavar="STRING", help="Erase each entry that holds STRING, and STRING elsewhere. - reads stdin."
)
@options.yes("Go ahead. Without it, only list what would be erased.")
def command(invocation: Invocation, ids: tuple[str, ...], text: str | None, **params: Any) -> None:
    """Erase a leaked secret for good, from the history too.

    With neither an id nor --text, finish a purge that a teammate began.
    """
    result = invocation.run(purge, *ids, text=text and invocation.text_from([text]), **params)
    if result.needs_yes:
        invocation.ask_for_yes(result, revise.purged)
    else:
        invocation.print_confirmation(result, revise.purged)
