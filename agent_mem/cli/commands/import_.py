from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, subcommand
from agent_mem.ops.importing.command import import_file
from agent_mem.store.locate import existing_folder, find_store
from agent_mem.views import tracking


@subcommand("import", "amem import memory.jsonl")
@click.argument("source")
@options.dry_run()
@click.option("--merge", is_flag=True, hidden=True, expose_value=False)
def command(invocation: Invocation, **given: Any) -> None:
    """Merge a share file or JSON Lines into the store."""
    invocation.may_create_store = not find_store(existing_folder(invocation.directory))
    invocation.confirm(invocation.run(import_file, **given), tracking.imported)
