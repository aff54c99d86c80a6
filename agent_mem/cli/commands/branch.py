import click

from agent_mem.cli.invocation import Invocation, subcommand, text_from
from agent_mem.ops.branches import branch, delete_branch
from agent_mem.views import branches as views


@subcommand("branch", 'amem branch try-sse "Compare server-sent events with polling"')
@click.argument("name")
@click.argument("purpose", nargs=-1)
@click.option("--no-switch", is_flag=True, help="Stay on the branch in force.")
@click.option("-d", "--delete", is_flag=True, help="Move the branch to the archive.")
def command(invocation: Invocation, name: str, purpose: tuple[str, ...], no_switch: bool, delete: bool) -> None:
    """Make a memory branch and switch to it."""
    if delete:
        invocation.confirm(invocation.run(delete_branch, name), views.deleted)
    else:
        invocation.confirm(invocation.run(branch, name, text_from(purpose), switch=not no_switch), views.branched)
