"""The `amem commit` command."""

import click

from agent_mem.cli import guesses
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.save.commit import commit
from agent_mem.views import upkeep


@subcommand("commit", with_text("amem commit -", "Finished the login flow"))
@click.argument("words", nargs=-1, metavar="[MESSAGE]")
@click.option("-m", "--message", "messages", multiple=True, help="The message, as git takes it.")
def command(invocation: Invocation, words: tuple[str, ...], messages: tuple[str, ...]) -> None:
    """Record all changes in the store's own history. A MESSAGE of - is read from stdin."""
    if not messages:
        guesses.check_message(words, "commit")
        message = invocation.text_from(words)
    elif not words:
        message = "\n\n".join(invocation.text_from([paragraph]) for paragraph in messages)
    elif len(messages) == 1 and not any(map(guesses.is_whole_text, (*messages, *words))):
        # The message was not quoted, so -m took only its first word.
        message = " ".join((*messages, *words))
    else:
        raise click.UsageError("Give the message as words or with -m, not both.", click.get_current_context())
    invocation.print_confirmation(invocation.run(commit, message), upkeep.committed)
