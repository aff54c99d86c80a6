"""The `amem verify` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.review.verify import verify
from agent_mem.views.verify import acceptance, report


@subcommand("verify", "amem verify --check\namem verify --accept k3f9 7hq2\namem verify --since origin/main --diff")
@click.argument("more_ids", metavar="[ID]...", nargs=-1)
@click.option("--check", is_flag=True, help="Exit with 1 if any is listed, for CI.")
@click.option(
    "--accept",
    metavar="ID",
    multiple=True,
    help="Confirm that entries are still true: tie them to the code as it is now, and drop refs to code that is gone.",
)
@click.option(
    "--since", metavar="REV", help="List only entries whose code was changed since the work left this git revision."
)
@click.option("--diff", is_flag=True, help="Show how the cited code changed.")
def command(
    invocation: Invocation,
    more_ids: tuple[str, ...],
    check: bool,
    accept: tuple[str, ...],
    since: str | None,
    diff: bool,
) -> None:
    """List the entries whose code has changed or gone."""
    if more_ids and not accept:
        raise click.UsageError("Ids go after --accept.")
    ids = [entry_id for given in (*accept, *more_ids) for entry_id in given.replace(",", " ").split() or [given]]
    verification = invocation.run(verify, accept=ids, since=since, diff=diff)
    if accept:
        invocation.print_confirmation(verification, acceptance)
    else:
        invocation.print_result(verification, report)
    if check and verification.total:
        invocation.exit_code = 1
