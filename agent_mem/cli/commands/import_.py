"""The `amem import` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, echo
from agent_mem.cli.progress import progress_bar
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.importing.detect_format import FORMATS, import_file
from agent_mem.store.locate import existing_folder, find_store
from agent_mem.views import importing, tracking


@subcommand("import", "amem import docs/decisions.md --dry-run\namem import --from git-notes")
@click.argument("source", required=False)
@click.option(
    "--from",
    "format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    metavar="FORMAT",
    help=f"Read it as one of: {', '.join(FORMATS)}.",
)
@click.option("--skip-bad", is_flag=True, help="Import the good lines of JSON Lines that have bad ones too.")
@options.dry_run()
# `--merge` is accepted and ignored, because every import merges.
@click.option("--merge", is_flag=True, hidden=True, expose_value=False)
def command(invocation: Invocation, **params: Any) -> None:
    """Merge in Markdown, another tool's memory, a share file or JSON Lines.

    SOURCE is a file or a folder. --from git-notes, gitmemo, mulch and forge need none.
    Repeating an import doubles nothing. If any record was skipped, the exit code is 1.
    """
    if params["source"] is None and not (params["format"] and FORMATS[params["format"]].default_path):
        raise click.UsageError("Missing argument 'SOURCE'.", click.get_current_context())
    invocation.may_create_store = not find_store(existing_folder(invocation.directory))
    result = invocation.run(import_file, progress=None if invocation.quiet else progress_bar("Importing"), **params)
    invocation.print_confirmation(result, tracking.imported)
    if result.skipped:
        echo(importing.skipped(result), error=True)
        invocation.exit_code = 1
