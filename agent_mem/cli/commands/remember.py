"""The `amem remember` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, option_text, subcommand, text_from
from agent_mem.model.entry import NOTE_KINDS
from agent_mem.model.locations import category_of
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.save.remember import remember, resolve_category
from agent_mem.views import entries


@subcommand("remember", with_text("amem remember --decision -t auth -i high -", "Chose PKCE: the app has no secret"))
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
@options.scope_and_expiry()
@options.personal("Save it in")
@click.option("--title", default="", help="A short title.")
@click.option("--file", metavar="PATH", help="Save it in this file, such as memory/api.md.")
def command(invocation: Invocation, text: tuple[str, ...], kind: str | None, **params: Any) -> None:
    """Save a fact. TEXT may be several lines or a JSON object; - reads it from stdin."""
    flagged = [name for name in ("decision", "pattern", "mistake", "note") if params.pop(name)]
    _check_one_kind(flagged, kind)
    # The usual text is one quoted sentence or `-`. Neither can be misread, so both skip the check and its import.
    if len(text) > 1 or (text != ("-",) and len(text[0].split()) == 1):
        from agent_mem.cli.guesses import check_fact

        check_fact(text, "remember", "recall")
    params["title"], params["scope"] = option_text(params["title"]), params["scope"] or None
    category, kind, params["file"] = resolve_category(flagged[0] if flagged else None, kind, params["file"])
    record = invocation.run(remember, text_from(text), kind=kind, **params)
    if record.duplicate:
        category = category_of(record.kind)
    invocation.print_confirmation(record, lambda saved: entries.saved(saved, category))


def _check_one_kind(flagged: list[str], kind: str | None) -> None:
    """Raises a usage error if flags such as `--decision` conflict with each other or with `--kind`."""
    names = [f"--{name}" for name in flagged]
    # Notes have several kinds, so `--note --kind task` is no conflict.
    is_kind_of_note = flagged == ["note"] and kind in NOTE_KINDS
    if flagged and kind and category_of(kind) != flagged[0] and not is_kind_of_note:
        names.append(f"--kind {kind}")
    if len(names) > 1:
        raise click.UsageError(
            f"An entry has one kind. Give only one of {', '.join(names)}.", click.get_current_context()
        )
