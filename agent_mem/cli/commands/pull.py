"""The `amem pull` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.share.pull import pull
from agent_mem.store.checkout import find_checkout, upwards
from agent_mem.store.locate import existing_folder, find_store
from agent_mem.views import sharing as views


@subcommand("pull", "amem pull --remote git@example.com:team/memory.git")
@click.argument("url", required=False)
@click.option("--remote", metavar="URL", help="Any git remote. It is kept for next time.")
@click.option("--origin", is_flag=True, help="Use the project's own origin. It is kept for next time.")
@click.option("--dry-run", is_flag=True, help="Show what would arrive, and change nothing.")
def command(invocation: Invocation, url: str | None, remote: str | None, origin: bool, dry_run: bool) -> None:
    """Merge teammates' memory. In a project with no store, clone theirs."""
    if url and remote and url != remote:
        raise click.UsageError("Give the remote as URL or as --remote, not both.", click.get_current_context())
    if origin and (url or remote):
        raise click.UsageError("Give --origin or a URL, not both.", click.get_current_context())
    if (url or remote or origin) and not _has_store(existing_folder(invocation.directory)):
        invocation.may_create_store = True
    result = invocation.run(pull, remote or url, origin=origin, dry_run=dry_run)
    show = invocation.print_result if dry_run else invocation.print_confirmation
    show(result, views.pulled)


def _has_store(folder: str) -> bool:
    """Whether this project has a store.

    A store above the project's repository does not count. It belongs to another project, and must not get this remote.
    """
    store, checkout = find_store(folder), find_checkout(folder)
    return store is not None and not (checkout and store.project in upwards(checkout.root)[1:])
