"""The `amem track` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.share.track import track
from agent_mem.views import tracking


@subcommand("track", "amem track --enable --by-branch")
@click.option("--enable", is_flag=True, help="Put the store in, and register the merge driver in this clone.")
@click.option("--disable", is_flag=True, help="Take it out again. Its files and history stay.")
@click.option("--by-branch", is_flag=True, help="Give each git branch files of its own, so pull requests merge.")
def command(invocation: Invocation, enable: bool, disable: bool, by_branch: bool) -> None:
    """Show or set whether the project's git holds the store."""
    if enable and disable:
        raise click.UsageError("Give --enable or --disable, not both.", click.get_current_context())
    report = invocation.print_confirmation if enable or disable else invocation.print_result
    report(invocation.run(track, enable=enable, disable=disable, by_branch=by_branch), tracking.tracking)
