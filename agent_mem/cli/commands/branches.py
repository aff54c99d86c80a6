"""The `amem branches` command."""

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.branches.manage import branches
from agent_mem.views import branches as views


@subcommand("branches", "amem branches")
def command(invocation: Invocation) -> None:
    """List the memory branches, and what each has yet to merge."""
    invocation.print_result(invocation.run(branches), views.branches)
