"""The `amem lesson` command."""

from typing import Any

import click

from agent_mem.cli import guesses, options
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.save.remember import lesson
from agent_mem.views import entries


@subcommand("lesson", with_text("amem lesson --tags ci -", "Tests hang on CI -> close the pool in teardown"))
@click.argument("text", nargs=-1)
@click.option("--problem", help="What went wrong. TEXT is then the title.")
@click.option("--resolution", help="What solved it.")
@options.tags()
@options.importance()
@options.refs()
@options.supersedes()
@options.scope_and_expiry()
@options.personal("Save it in")
def command(invocation: Invocation, text: tuple[str, ...], **params: Any) -> None:
    """Save a problem with what solved it, as PROBLEM -> RESOLUTION. A text of - is read from stdin."""
    if params["problem"] is None and params["resolution"] is None:
        guesses.check_fact(text, "lesson", "recall --kind lesson")
    elif len(text) == 1 or any(map(guesses.is_whole_text, text)):
        guesses.check_no_adding_word(text, "lesson")
    params |= {name: invocation.option_text(params[name]) for name in ("problem", "resolution")}
    params["scope"] = params["scope"] or None
    invocation.print_confirmation(invocation.run(lesson, invocation.text_from(text), **params), entries.saved)
