"""The `amem update` command."""

from typing import Any

import click

from agent_mem.cli import guesses, options
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.revise.update import update
from agent_mem.views import revise


@subcommand("update", with_text("amem update k3f9 -i high -", "Tokens last 15 minutes") + "\namem update 7hq2 --done")
@click.argument("id")
@click.argument("text", nargs=-1)
@click.option("--merge", is_flag=True, help="Add the text, its JSON fields and the tags instead of replacing.")
@click.option("--done/--reopen", default=None, help="Close a task, or open it again.")
@options.kind()
@options.tags()
@options.importance(default=None)
@options.refs()
@options.valid_from()
@options.scope_and_expiry()
@click.option("--title", help="A short title.")
@click.option("--problem", help="A lesson's problem.")
@click.option("--resolution", help="A lesson's resolution.")
@options.personal("Move it to")
@click.option("--shared", is_flag=True, help="Move it to the project's store, for the team.")
def command(invocation: Invocation, id: str, text: tuple[str, ...], tags: tuple[str, ...], **params: Any) -> None:
    """Change an entry. Its id stays. A text of - is read from stdin."""
    guesses.check_new_text(text)
    params |= {name: invocation.option_text(params[name]) for name in ("title", "problem", "resolution")}
    params["scope"] = params["scope"] or None
    record = invocation.run(update, id, invocation.text_from(text) if text else None, tags=tags or None, **params)
    invocation.print_confirmation(record, revise.updated)
