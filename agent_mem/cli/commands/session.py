"""The `amem session` command."""

import click

from agent_mem.cli import guesses
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.session.end import session_end
from agent_mem.ops.session.snapshot import briefing, snapshot
from agent_mem.views import revise
from agent_mem.views.snapshot import snapshot as view


@subcommand("session", with_text("amem session end -", "Login works; the refresh flow is next"))
@click.argument("action", type=click.Choice(("start", "end")))
@click.argument("summary", nargs=-1)
@click.option("--budget", type=click.IntRange(min=1), metavar="BYTES", help="As for snapshot.")
def command(invocation: Invocation, action: str, summary: tuple[str, ...], budget: int | None) -> None:
    """With `end`, save where work stopped and commit. `start` prints the snapshot. A SUMMARY of - reads stdin."""
    if action == "start" and summary:
        message = "session start takes no text. `amem session end -` saves a summary."
        raise click.UsageError(message, click.get_current_context())
    if action == "end" and budget:
        raise click.UsageError("session end does not take --budget.", click.get_current_context())
    guesses.check_message(summary, "session")
    if action == "start":
        result = invocation.run(snapshot if invocation.json else briefing)
        invocation.print_result(result, lambda result: view(result, budget))
    elif not summary:
        raise click.UsageError("session end needs a summary. `-` reads it from stdin.", click.get_current_context())
    else:
        invocation.print_confirmation(invocation.run(session_end, invocation.text_from(summary)), revise.session_ended)
