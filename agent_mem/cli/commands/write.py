import click

from agent_mem.cli.invocation import Invocation, subcommand, text_from
from agent_mem.model import limits
from agent_mem.model.places import CONFIG
from agent_mem.ops.files import write
from agent_mem.views import upkeep


@subcommand("write", 'amem write system/conventions.md "Money is integer cents."')
@click.argument("path")
@click.argument("text", nargs=-1)
@click.option("--content", help="The text. Without it or TEXT, stdin is read.")
def command(invocation: Invocation, path: str, text: tuple[str, ...], content: str | None) -> None:
    """Make or replace a file in the store."""
    if content is None:
        content = text_from(text, or_stdin=True, limit=limits.FILE_BYTES)
    invocation.mends_config = path.endswith(CONFIG)
    invocation.confirm(invocation.run(write, path, content), upkeep.written)
