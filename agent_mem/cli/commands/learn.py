"""The `amem learn` command."""

import signal

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.learn.learn import learn
from agent_mem.views import learning


@subcommand("learn", "amem learn\namem learn --done\namem learn --with claude")
@click.option("--done", is_flag=True, help="The batch that was printed last has been judged.")
@click.option(
    "--with",
    "judge",
    metavar="JUDGE",
    help="Have claude, codex, gemini, copilot or a command judge the batch. Its picks go to the inbox.",
)
def command(invocation: Invocation, done: bool, judge: str | None) -> None:
    """Print the next batch of the user's messages and reverted commits, to save what will last."""
    print_result = invocation.print_confirmation if done or judge else invocation.print_result
    # An agent's time-out sends SIGTERM. As an interrupt, it ends the judge too.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        print_result(invocation.run(learn, done=done, judge=judge), learning.learned)
    finally:
        signal.signal(signal.SIGTERM, before)
