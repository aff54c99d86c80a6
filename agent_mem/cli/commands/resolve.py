"""The `amem resolve` command."""

from typing import Any

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.share.resolve import resolve
from agent_mem.views import tracking


@subcommand("resolve", "amem resolve --dry-run")
@options.dry_run()
def command(invocation: Invocation, **params: Any) -> None:
    """Fix the conflict markers that git left in the store."""
    invocation.print_confirmation(invocation.run(resolve, **params), tracking.resolved)
