"""The `amem handoff` command."""

import click

from agent_mem.cli import guesses
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.model.text.command_words import ADDING, CLOSING, DELETING
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.session.handoff import handoff
from agent_mem.views import learning

_EXAMPLE = with_text("amem handoff pager -", "Done: cursors. Tried: offsets, too slow. Next: the last page")
_RIGHT_FORMS = {
    **dict.fromkeys((*ADDING, "update", "write"), "handoff NAME -"),
    **dict.fromkeys((*CLOSING, *DELETING), "handoff NAME --done"),
    **dict.fromkeys(("show", "get", "read", "resume"), "handoff NAME"),
    **dict.fromkeys(("list", "ls"), "handoff"),
}


@subcommand("handoff", f"{_EXAMPLE}\namem handoff pager --done")
@click.argument("name", default="")
@click.argument("text", nargs=-1)
@click.option("--done", is_flag=True, help="Close it: the work is finished.")
def command(invocation: Invocation, name: str, text: tuple[str, ...], done: bool) -> None:
    """Save the state of unfinished work under NAME. Without TEXT, print it; without NAME, list those open."""
    guesses.check_name([name, *text] if name else [], _RIGHT_FORMS)
    if len(text) == 1 and guesses.first_word(text) in CLOSING and not done:
        guesses.refuse(text[0], "amem handoff NAME --done")
    result = invocation.run(handoff, name, invocation.text_from(text) if text else None, done=done)
    if text or done:
        invocation.print_confirmation(result, learning.handoff_saved)
    else:
        invocation.print_result(result, learning.handoff_texts if name else learning.handoff_list)
