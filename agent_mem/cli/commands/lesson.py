from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, subcommand, text_from
from agent_mem.ops.remember import lesson
from agent_mem.views import entries


@subcommand("lesson", 'amem lesson "Tests hang on CI -> close the pool in teardown" --tags ci')
@click.argument("text", nargs=-1)
@click.option("--problem", help="What went wrong. TEXT is then the title.")
@click.option("--resolution", help="What solved it.")
@options.tags()
@options.importance()
@options.refs()
@options.supersedes()
def command(invocation: Invocation, text: tuple[str, ...], **given: Any) -> None:
    """Save a problem with what solved it, as "problem -> resolution"."""
    invocation.confirm(invocation.run(lesson, text_from(text), **given), entries.saved)
