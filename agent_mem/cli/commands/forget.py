"""The `amem forget` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.revise.forget import forget
from agent_mem.views import revise


@subcommand("forget", "amem forget k3f9\namem forget --tag spike --yes")
@click.argument("targets", nargs=-1, metavar="[ID|PATH]...")
@options.tags("Every entry with all of these tags.")
@click.option("--topic", help="Every entry about this topic.")
@click.option("--local", is_flag=True, help="Only keep it from your own agent. The team keeps it.")
@options.yes("Go ahead with --tag or --topic. Without it they only list.")
def command(invocation: Invocation, targets: tuple[str, ...], **params: Any) -> None:
    """Move entries or files to the archive."""
    if not (targets or params["tags"] or params["topic"]):
        raise click.UsageError("Give an id, a path, --tag or --topic.", click.get_current_context())
    result = invocation.run(forget, *targets, **params)
    if result.needs_yes:
        invocation.ask_for_yes(result, revise.forgotten)
    else:
        invocation.print_confirmation(result, revise.forgotten)
