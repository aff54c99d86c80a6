"""The `amem read` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.save.files import FileText, read


@subcommand("read", "amem read memory/decisions.md --last 5")
@click.argument("path")
@click.option("--last", type=click.IntRange(min=1), metavar="N", help="Only the header and the last N entries.")
def command(invocation: Invocation, path: str, last: int | None) -> None:
    """Print a file of the store, or list a folder."""

    def view(file: FileText) -> str:
        source = f"(reading from branch: {file.branch})\n" if file.branch != "main" else ""
        hidden = f"\n({file.hidden} older entries hidden — showing last {last})" if file.hidden else ""
        return source + file.text + hidden

    invocation.print_result(invocation.run(read, path, last=last), view, exact=True)
