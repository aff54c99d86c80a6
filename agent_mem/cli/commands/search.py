"""The `amem search` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, query_from, subcommand
from agent_mem.cli.progress import progress_bar
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.find.search import search
from agent_mem.views import entries


@subcommand("search", with_text("amem search --kind decision --limit 5 -", "token refresh"), is_query=True)
@click.argument("query", nargs=-1, required=True)
@options.search_options()
def command(invocation: Invocation, query: tuple[str, ...], **params: Any) -> None:
    """Find entries and prose, best match first. A QUERY of - is read from stdin."""
    # If `limit=5` is the whole query, the user is searching for that text.
    if len(query) > 1 and any("=" in word or ":" in word for word in query):
        from agent_mem.cli.guesses import check_no_options

        check_no_options(query, is_query=True)
    invocation.print_result(
        invocation.run(search, query_from(query), progress=progress_bar("Embedding"), **params), entries.hits
    )
