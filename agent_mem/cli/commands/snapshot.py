"""The `amem snapshot` command."""

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.option import Option
from agent_mem.cli.plain import HotCommand
from agent_mem.ops.session.snapshot import briefing, snapshot
from agent_mem.views.snapshot import snapshot as view


def _run(invocation: Invocation, budget: int | None) -> None:
    """Print what to know at the start of a session."""
    invocation.print_result(
        invocation.run(snapshot if invocation.json else briefing), lambda result: view(result, budget)
    )


_BUDGET = Option("--budget", minimum=1, metavar="BYTES", help="Cap the whole text, pinned files too.")
command = HotCommand(_run, "amem snapshot --budget 4000", [_BUDGET])
