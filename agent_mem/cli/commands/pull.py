import click

from agent_mem.cli.invocation import Invocation, subcommand
from agent_mem.ops.sharing.pull import pull
from agent_mem.store.locate import existing_folder, find_store
from agent_mem.views import branches as views


@subcommand("pull", "amem pull --remote git@example.com:team/memory.git")
@click.argument("url", required=False)
@click.option("--remote", metavar="URL", help="Any git remote. It is kept for next time.")
def command(invocation: Invocation, url: str | None, remote: str | None) -> None:
    """Merge teammates' memory. In a project with no store, clone theirs."""
    if (url or remote) and not find_store(existing_folder(invocation.directory)):
        invocation.may_create_store = True
    invocation.confirm(invocation.run(pull, remote or url), views.pulled)
