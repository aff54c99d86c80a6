import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, subcommand, text_from
from agent_mem.ops.session import session_end
from agent_mem.ops.snapshot import snapshot
from agent_mem.views import life_cycle
from agent_mem.views.snapshot import snapshot as view


@subcommand("session", 'amem session end "Login works; the refresh flow is next"')
@click.argument("action", type=click.Choice(("start", "end")))
@click.argument("summary", nargs=-1)
@click.option("--budget", type=options.POSITIVE, metavar="BYTES", help="As for snapshot.")
def command(invocation: Invocation, action: str, summary: tuple[str, ...], budget: int | None) -> None:
    """`end` saves where work stopped, and commits. `start` is snapshot."""
    if action == "start":
        invocation.answer(invocation.run(snapshot), lambda result: view(result, budget))
    elif not summary:
        raise click.UsageError("session end needs a summary.", click.get_current_context())
    else:
        invocation.confirm(invocation.run(session_end, text_from(summary)), life_cycle.session_ended)
