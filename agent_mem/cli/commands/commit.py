import click

from agent_mem.cli.invocation import Invocation, subcommand, text_from
from agent_mem.ops.commit import commit
from agent_mem.views import upkeep


@subcommand("commit", 'amem commit "Finished the login flow"')
@click.argument("words", nargs=-1, metavar="[MESSAGE]")
@click.option("-m", "--message", help="The message, as git takes it.")
def command(invocation: Invocation, words: tuple[str, ...], message: str | None) -> None:
    """Record all changes in the store's own history."""
    invocation.confirm(invocation.run(commit, text_from([message, *words] if message else words)), upkeep.committed)
