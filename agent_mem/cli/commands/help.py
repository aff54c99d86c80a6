"""The `amem help` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand


@subcommand("help", "amem help remember")
@click.argument("name", nargs=-1, metavar="[COMMAND]")
def command(invocation: Invocation, name: tuple[str, ...]) -> None:
    """List the commands, or explain one."""
    context = click.get_current_context().find_root()
    for word in name:
        if isinstance(context.command, click.Group):
            _, found, _ = context.command.resolve_command(context, [word])
            context = click.Context(found, context, word) if found else context
    invocation.print_result({"help": context.get_help()}, lambda page: page["help"])
