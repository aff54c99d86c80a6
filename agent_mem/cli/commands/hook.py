"""The `amem hook` command."""

import os

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.hooks.main import run


@subcommand("hook", "amem hook claude SessionStart < payload.json")
@click.argument("words", nargs=-1, metavar="[CLIENT] [EVENT]")
def command(invocation: Invocation, words: tuple[str, ...]) -> None:
    """Answer a coding agent's event, read from stdin. `install` sets this up; it always exits 0."""
    if os.path.isdir(invocation.directory):
        os.chdir(invocation.directory)
    run(list(words))


# Unknown options are ignored, because a usage error exits with 2, and that makes the agent block the user's prompt.
command.context_settings["ignore_unknown_options"] = True
