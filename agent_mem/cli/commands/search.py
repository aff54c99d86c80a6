"""The `amem search` command."""

from typing import Any

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.plain import HotCommand
from agent_mem.cli.progress import progress_bar
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.find.search import search
from agent_mem.views import entries


def _is_doubtful(query: tuple[str, ...], **params: Any) -> bool:
    # If `limit=5` is the whole query, the user is searching for that text.
    return len(query) > 1 and any("=" in word or ":" in word for word in query)


def _run(invocation: Invocation, query: tuple[str, ...], **params: Any) -> None:
    """Find entries and prose, best match first. A QUERY of - is read from stdin."""
    if _is_doubtful(query):
        from agent_mem.cli.guesses import check_no_options

        check_no_options(query, is_query=True)
    invocation.print_result(
        invocation.run(search, invocation.query_from(query), progress=progress_bar("Embedding"), **params), entries.hits
    )


_EXAMPLE = with_text("amem search --kind decision --limit 5 -", "token refresh")
command = HotCommand(_run, _EXAMPLE, options.search_options(), "query", _is_doubtful)
