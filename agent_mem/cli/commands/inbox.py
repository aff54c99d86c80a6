"""The `amem inbox` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.learn.inbox import inbox, inbox_accept, inbox_reject
from agent_mem.views import learning


@subcommand("inbox", "amem inbox\namem inbox accept k3f9 -i high\namem inbox reject --all")
@click.argument("action", type=click.Choice(("list", "accept", "reject")), default="list")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--all", is_flag=True, help="Accept or reject every item.")
@click.option("--text", help="Accept one item in these words. - reads them from stdin.")
@options.importance(default=None)
@options.personal("Accept it into")
def command(
    invocation: Invocation, action: str, ids: tuple[str, ...], all: bool, text: str | None, **params: Any
) -> None:
    """List what amem picked up by itself, and teammates' changes that wait for your review.

    `accept` makes an item an entry or approves the change, and `reject` keeps it from your agent for good.
    """
    if action != "accept" and (text is not None or any(params.values()) or (action == "list" and ids)):
        raise click.UsageError("That goes with `amem inbox accept ID`.", click.get_current_context())
    if action == "list":
        invocation.print_result(invocation.run(inbox), learning.inbox)
    elif all == bool(ids):
        raise click.UsageError("Give the items' ids, or else --all.", click.get_current_context())
    elif action == "accept":
        result = invocation.run(inbox_accept, *ids, text=invocation.option_text(text), all=all, **params)
        invocation.print_confirmation(result, learning.accepted)
    else:
        invocation.print_confirmation(invocation.run(inbox_reject, *ids, all=all), learning.rejected)
