from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, subcommand
from agent_mem.cli.progress import progress_bar
from agent_mem.ops.search import recall
from agent_mem.views import entries


@subcommand("recall", "amem recall --tag auth --last 5")
@click.argument("query", nargs=-1)
@click.option("--last", type=options.POSITIVE, metavar="N", help="The newest N, newest first.")
@options.search_options()
def command(invocation: Invocation, query: tuple[str, ...], **given: Any) -> None:
    """Search, or without a query list the newest entries."""
    invocation.answer(
        invocation.run(recall, " ".join(query), progress=progress_bar("Embedding"), **given), entries.hits
    )
