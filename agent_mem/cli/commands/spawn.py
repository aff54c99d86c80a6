"""The `amem spawn` command."""

import click

from agent_mem.cli import guesses
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.model.encoding import plain
from agent_mem.model.text.command_words import DELETING
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.branches.spawn import spawn
from agent_mem.views import branches as views

_EXAMPLE = (
    with_text("amem spawn audit -", "Check the login flow\nCheck the billing flow") + "\namem spawn audit --resume"
)
# Maps each word that an agent may mean as a subcommand to the command that does that.
_SUGGESTED_COMMANDS = {
    **dict.fromkeys(("list", "ls", "show", "status"), "branches"),
    **dict.fromkeys(("add", "create", "new", "start", "run"), "spawn NAME -    # one item a line on stdin"),
    **dict.fromkeys(DELETING, "branch --delete NAME"),
    "resume": "spawn NAME --resume",
    "help": "help spawn",
}


@subcommand("spawn", _EXAMPLE)
@click.argument("name")
@click.argument("items", nargs=-1, metavar="[ITEM]...")
@click.option("--split", type=click.IntRange(min=1), default=1, metavar="N", help="Split items across N branches.")
@click.option("--resume", is_flag=True, help="Only the items that have no finding yet.")
def command(invocation: Invocation, name: str, items: tuple[str, ...], split: int, resume: bool) -> None:
    """Make a branch for a sub-agent, and print its prompt. With - or no ITEM, each line of stdin is one."""
    starts_with_a_sentence = bool(items) and len(items[0].split()) > 1
    if not resume and not starts_with_a_sentence:
        guesses.check_name((name, *items), _SUGGESTED_COMMANDS)
    if "-" in items and len(items) > 1:
        message = "Give the items as words, or `-` alone to read them from stdin."
        raise click.UsageError(message, click.get_current_context())
    if items in ((), ("-",)) and not resume:
        items = tuple(plain(invocation.text_from(items, or_stdin=True)).split("\n"))
    invocation.print_result(invocation.run(spawn, name, *items, split=split, resume=resume), views.spawned)
