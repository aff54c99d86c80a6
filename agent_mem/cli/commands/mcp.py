"""The `amem mcp` command."""

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.errors import AmemError
from agent_mem.store.locate import existing_folder


@subcommand("mcp", "amem mcp")
def command(invocation: Invocation) -> None:
    """Serve memory to an MCP client, on stdin and stdout."""
    folder = existing_folder(invocation.directory)
    try:
        from agent_mem.mcp.server import build_server
    except ImportError as error:
        raise AmemError(
            f"The MCP server needs version 2 of the MCP SDK: {error}.",
            'Install amem again from its clone, with the mcp extra: give pipx, uv or pip ".[mcp]".',
        ) from error
    build_server(folder, invocation.branch).run()
