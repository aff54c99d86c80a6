from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, subcommand
from agent_mem.ops.importing.command import import_file
from agent_mem.views import upkeep


@subcommand("import", "amem import memory.jsonl")
@click.argument("source")
@options.dry_run()
@click.option("--merge", is_flag=True, hidden=True, expose_value=False)
def command(invocation: Invocation, **given: Any) -> None:
    """Merge a file of JSON Lines into the store."""
    invocation.confirm(invocation.run(import_file, **given), upkeep.imported)
