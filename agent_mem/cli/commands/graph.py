"""The `amem graph` commands.

Shell completion loads this module to list the commands, so each command imports the backend only when it runs.
"""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.progress import progress_bar
from agent_mem.cli.subcommand import Group, global_options, subcommand


@subcommand("connect", "amem graph connect http://127.0.0.1:8000/mcp")
@click.argument("url")
@click.option("--group", metavar="ID", help="The group id. By default the config's, or else a new one.")
def connect(invocation: Invocation, url: str, group: str | None) -> None:
    """Switch the backend on. The address stays on this machine."""
    from agent_mem.ops.graph.backend import graph_connect
    from agent_mem.views import graph

    invocation.print_confirmation(invocation.run(graph_connect, url, group), graph.connected)


@subcommand("disconnect", "amem graph disconnect")
def disconnect(invocation: Invocation) -> None:
    """Drop this machine's address. The config and the graph stay as they are."""
    from agent_mem.ops.graph.backend import graph_disconnect
    from agent_mem.views import graph

    invocation.print_confirmation(invocation.run(graph_disconnect), graph.disconnected)


@subcommand("sync", "amem graph sync --wait 120")
@click.option(
    "--wait", type=click.IntRange(0, 86400), default=10, metavar="SECONDS", help="For confirmation; 10 by default."
)
@click.option("--resend", is_flag=True, help="Also send again what is queued or missing.")
def sync(invocation: Invocation, wait: int, resend: bool) -> None:
    """Send main's entries, remove what was forgotten, and confirm."""
    from agent_mem.ops.graph.sync import graph_sync
    from agent_mem.views import graph

    result = invocation.run(graph_sync, wait=wait, resend=resend, progress=progress_bar("Delivering"))
    invocation.print_confirmation(result, graph.status)


@subcommand("status", "amem graph status")
def status(invocation: Invocation) -> None:
    """Count what is delivered, and list what is not confirmed."""
    from agent_mem.ops.graph.sync import graph_status
    from agent_mem.views import graph

    invocation.print_result(invocation.run(graph_status), graph.status)


@subcommand("nodes", "amem graph nodes billing service")
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), default=10, metavar="N", help="At most N; 10 by default.")
def nodes(invocation: Invocation, query: tuple[str, ...], limit: int) -> None:
    """Find entities in the graph."""
    from agent_mem.ops.graph.query import graph_nodes
    from agent_mem.views import graph

    invocation.print_result(invocation.run(graph_nodes, invocation.query_from(query), limit), graph.nodes)


command = Group(
    "graph",
    [connect, disconnect, sync, status, nodes],
    params=global_options(hidden=True),
    no_args_is_help=False,
    help="Keep a copy of memory in a Graphiti knowledge graph.",
    epilog="\b\nExample:\n  amem graph connect http://127.0.0.1:8000/mcp\n  amem graph sync",
)
