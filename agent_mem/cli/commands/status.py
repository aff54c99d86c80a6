"""The `amem status` command."""

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.review.status import status
from agent_mem.views.status import status as view


@subcommand("status", "amem status")
def command(invocation: Invocation) -> None:
    """Count what the store holds, and say what needs doing."""
    invocation.print_result(invocation.run(status), view)
