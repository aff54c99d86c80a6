from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, subcommand, text_from
from agent_mem.model.places import KIND_FILES, category_of
from agent_mem.ops.remember import remember
from agent_mem.views import entries


@subcommand("remember", 'amem remember --decision "Chose PKCE: the app cannot keep a secret" -t auth -i high')
@click.argument("text", nargs=-1, required=True)
@click.option("--decision", is_flag=True, help="A choice, with its reason.")
@click.option("--pattern", is_flag=True, help="A way of working to repeat.")
@click.option("--mistake", is_flag=True, help="Something to avoid.")
@click.option("--note", is_flag=True, help="Anything else (the default). Its wording gives its kind.")
@options.kind()
@options.tags()
@options.importance()
@options.refs()
@options.supersedes()
@options.valid_from()
@click.option("--title", default="", help="A short title.")
@click.option("--file", metavar="PATH", help="Save it in this file, such as memory/api.md.")
def command(invocation: Invocation, text: tuple[str, ...], kind: str | None, **given: Any) -> None:
    """Save a fact. TEXT may be several lines or a JSON object; - reads it from stdin."""
    flagged = [name for name in ("decision", "pattern", "mistake", "note") if given.pop(name)]
    category = flagged[0] if flagged else category_of(kind)
    if flagged and kind and given["file"] is None:
        given["file"] = KIND_FILES[category]
    kind = kind or (None if category == "note" else category)
    record = invocation.run(remember, text_from(text), kind=kind, **given)
    if record.duplicate:
        category = category_of(record.kind)
    invocation.confirm(record, lambda saved: entries.saved(saved, category))
