"""The `amem remember` command."""

from typing import Any

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.option import Option
from agent_mem.cli.plain import HotCommand
from agent_mem.model.entry import NOTE_KINDS
from agent_mem.model.locations import category_of
from agent_mem.model.text.command_words import asks_for_a_list
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.save.remember import remember, resolve_category
from agent_mem.views import entries

_CATEGORIES = ("decision", "pattern", "mistake", "note")
_OPTIONS = (
    Option("--decision", is_flag=True, help="A choice, with its reason."),
    Option("--pattern", is_flag=True, help="A way of working to repeat."),
    Option("--mistake", is_flag=True, help="Something to avoid."),
    Option("--note", is_flag=True, help="Anything else (the default). Its wording gives its kind."),
    options.kind(),
    options.tags(),
    options.importance(),
    options.refs(),
    options.supersedes(),
    options.valid_from(),
    *options.scope_and_expiry(),
    *options.personal("Save it in"),
    Option("--title", default="", help="A short title."),
    Option("--file", metavar="PATH", help="Save it in this file, such as memory/api.md."),
)


def _run(invocation: Invocation, text: tuple[str, ...], kind: str | None, **params: Any) -> None:
    """Save a fact. TEXT may be several lines or a JSON object; - reads it from stdin."""
    flagged = [name for name in _CATEGORIES if params.pop(name)]
    if len(names := _kinds_named(flagged, kind)) > 1:
        import click

        message = f"An entry has one kind. Give only one of {', '.join(names)}."
        raise click.UsageError(message, click.get_current_context())
    if _may_be_a_guess(text):
        from agent_mem.cli.guesses import check_fact

        check_fact(text, "remember", "recall")
    params["title"], params["scope"] = invocation.option_text(params["title"]), params["scope"] or None
    category, kind, params["file"] = resolve_category(flagged[0] if flagged else None, kind, params["file"])
    record = invocation.run(remember, invocation.text_from(text), kind=kind, **params)
    if record.duplicate:
        category = category_of(record.kind)
    invocation.print_confirmation(record, lambda saved: entries.saved(saved, category))


def _kinds_named(flagged: list[str], kind: str | None) -> list[str]:
    """Returns the flags such as `--decision`, and `--kind` too if it conflicts with them."""
    names = [f"--{name}" for name in flagged]
    # Notes have several kinds, so `--note --kind task` is no conflict.
    is_kind_of_note = flagged == ["note"] and kind in NOTE_KINDS
    if flagged and kind and category_of(kind) != flagged[0] and not is_kind_of_note:
        names.append(f"--kind {kind}")
    return names


def _may_be_a_guess(text: tuple[str, ...]) -> bool:
    """The usual text is `-`, one quoted sentence or a sentence of bare words. None of these can be misread."""
    is_whole = [word == "-" or len(word.split()) > 1 for word in text]
    is_sentence = len(text) > 3 and not any(is_whole) and "=" not in "".join(text) and not asks_for_a_list(text)
    return is_whole != [True] and not is_sentence


def _is_doubtful(text: tuple[str, ...], kind: str | None, **params: Any) -> bool:
    return _may_be_a_guess(text) or len(_kinds_named([name for name in _CATEGORIES if params[name]], kind)) > 1


_EXAMPLE = with_text("amem remember --decision -t auth -i high -", "Chose PKCE: the app has no secret")
command = HotCommand(_run, _EXAMPLE, _OPTIONS, "text", _is_doubtful)
