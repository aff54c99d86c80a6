"""The `amem recall` command."""

from typing import Any

import click

from agent_mem.cli import guesses, options
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.progress import progress_bar
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.find.search import recall
from agent_mem.views import entries


@subcommand("recall", "amem recall --tag auth --last 5")
@click.argument("query", nargs=-1)
@click.option("--last", type=click.IntRange(min=1), metavar="N", help="The newest N, newest first.")
@options.search_options()
def command(invocation: Invocation, query: tuple[str, ...], **params: Any) -> None:
    """Search, or without a query list the newest entries. A QUERY of - is read from stdin."""
    guesses.check_query(query)
    context = click.get_current_context()
    has_limit = context.get_parameter_source("limit") is click.core.ParameterSource.COMMANDLINE
    if has_limit and params["last"] not in (None, params["limit"]):
        raise click.UsageError("Give --last or --limit, not both.", context)
    invocation.print_result(
        invocation.run(recall, invocation.query_from(query), progress=progress_bar("Embedding"), **params), entries.hits
    )
