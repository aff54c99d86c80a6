import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, subcommand, text_from
from agent_mem.model.encoding import plain
from agent_mem.ops.spawn import spawn
from agent_mem.views import branches as views


@subcommand("spawn", 'amem spawn audit "Check the login flow" "Check the billing flow"\namem spawn audit --resume')
@click.argument("name")
@click.argument("items", nargs=-1, metavar="[ITEM]...")
@click.option("--split", type=options.POSITIVE, default=1, metavar="N", help="Deal the items over N branches.")
@click.option("--resume", is_flag=True, help="Only the items that have no finding yet.")
def command(invocation: Invocation, name: str, items: tuple[str, ...], split: int, resume: bool) -> None:
    """Make a branch for a sub-agent, and print its prompt. Without ITEM, each line of stdin is one."""
    if items in ((), ("-",)) and not resume:
        items = tuple(plain(text_from(items, or_stdin=True)).split("\n"))
    invocation.answer(invocation.run(spawn, name, *items, split=split, resume=resume), views.spawned)
