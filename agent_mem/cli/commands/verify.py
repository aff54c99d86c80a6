"""The `amem verify` command."""

import click

from agent_mem.cli.invocation import Invocation, subcommand
from agent_mem.ops.review.verify import verify
from agent_mem.views.verify import acceptance, report


@subcommand("verify", "amem verify --check\namem verify --accept k3f9")
@click.option("--check", is_flag=True, help="Exit with 1 if any is listed, for CI.")
@click.option(
    "--accept",
    metavar="ID",
    multiple=True,
    help="Confirm that an entry is still true: tie it to the code as it is now, and drop refs to code that is gone.",
)
def command(invocation: Invocation, check: bool, accept: tuple[str, ...]) -> None:
    """List the entries whose code has changed or gone."""
    verification = invocation.run(verify, accept=accept)
    if accept:
        invocation.print_confirmation(verification, acceptance)
    else:
        invocation.print_result(verification, report)
    if check and verification.total:
        invocation.exit_code = 1
