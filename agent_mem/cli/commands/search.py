from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, subcommand
from agent_mem.cli.progress import progress_bar
from agent_mem.ops.search import search
from agent_mem.views import entries


@subcommand("search", 'amem search "token refresh" --kind decision --limit 5', is_query=True)
@click.argument("query", nargs=-1, required=True)
@options.search_options()
def command(invocation: Invocation, query: tuple[str, ...], **given: Any) -> None:
    """Find entries and prose, best match first."""
    invocation.answer(
        invocation.run(search, " ".join(query), progress=progress_bar("Embedding"), **given), entries.hits
    )
