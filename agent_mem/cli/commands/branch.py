"""The `amem branch` command."""

import click

from agent_mem.cli import guesses
from agent_mem.cli.branch_words import check_not_a_branch_name
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.model.text.command_words import ADDING, DELETING
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.branches.manage import branch, branches, delete_branch
from agent_mem.views import branches as views

_LIST_WORDS = ("list", "ls", "all", "show", "status", "current")
# `branch` has no subcommands. This maps each likely guess at one to the command to suggest.
_SUGGESTED_COMMANDS = {
    **dict.fromkeys(_LIST_WORDS, "branches"),
    **dict.fromkeys((*ADDING, "make"), "branch NAME"),
    **dict.fromkeys(DELETING, "branch --delete NAME"),
    **dict.fromkeys(("switch", "checkout", "use"), "switch NAME"),
    **dict.fromkeys(("rename", "mv", "move", "help"), "help branch"),
    "merge": "merge NAME",
    "diff": "diff NAME",
}


@subcommand("branch", with_text("amem branch try-sse -", "Compare server-sent events with polling"))
@click.argument("name")
@click.argument("purpose", nargs=-1)
@click.option("--no-switch", is_flag=True, help="Stay on the current branch.")
@click.option("-d", "--delete", is_flag=True, help="Move the branch to the archive.")
def command(invocation: Invocation, name: str, purpose: tuple[str, ...], no_switch: bool, delete: bool) -> None:
    """Make a memory branch and switch to it. A PURPOSE of - is read from stdin."""
    words = (name, *purpose)
    if delete and purpose:
        raise click.UsageError("--delete takes one name, and no purpose.", click.get_current_context())
    if delete:
        invocation.print_confirmation(invocation.run(delete_branch, name), views.deleted)
    elif guesses.first_word(words) in _LIST_WORDS and not purpose and not no_switch:
        invocation.print_result(invocation.run(branches), views.branches)
    else:
        # A quoted purpose, or `-`, shows that NAME is a branch name even if it looks like a subcommand.
        if not (purpose and guesses.is_whole_text(purpose[0])):
            guesses.check_name(words, _SUGGESTED_COMMANDS)
        check_not_a_branch_name(invocation, purpose, "amem branch NAME    # a branch always starts from main")
        invocation.print_confirmation(
            invocation.run(branch, name, invocation.text_from(purpose), switch=not no_switch), views.branched
        )
