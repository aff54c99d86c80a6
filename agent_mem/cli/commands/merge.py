"""The `amem merge` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.branch_words import check_not_a_branch_name
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.branches.merge import merge
from agent_mem.views import branches as views


@subcommand("merge", with_text("amem merge try-sse -", "SSE wins: half the traffic of polling"))
@click.argument("name")
@click.argument("summary", nargs=-1)
@click.option("--summary-only", is_flag=True, help="Keep only the summary, for a failed experiment.")
@options.dry_run()
def command(invocation: Invocation, name: str, summary: tuple[str, ...], **params: Any) -> None:
    """Bring a branch's memory to main, and switch to main. A SUMMARY of - is read from stdin."""
    check_not_a_branch_name(invocation, summary, "amem merge NAME    # one branch, always into main")
    invocation.print_confirmation(invocation.run(merge, name, invocation.text_from(summary), **params), views.merged)
