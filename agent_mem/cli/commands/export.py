"""The `amem export` command."""

from typing import Any

import click

from agent_mem.cli.invocation import Invocation, echo
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.share.export import export
from agent_mem.views.data import to_json


@subcommand("export", "amem export --all > memory.jsonl")
@click.option("--all", is_flag=True, help="Every state and branch.")
def command(invocation: Invocation, **params: Any) -> None:
    """Print the live entries as JSON Lines."""
    found = invocation.run(export, **params)
    if invocation.json:
        echo(to_json({"results": found, "total": len(found)}), exact=True)
    else:
        echo("".join(to_json(record) + "\n" for record in found), end="", exact=True)
