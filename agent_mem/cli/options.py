"""Options that several commands take."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from agent_mem.model.entry import IMPORTANCES, KINDS
from agent_mem.model.text.argument_values import importance_named, kind_named, kinds_named, list_items

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

POSITIVE = click.IntRange(min=1)


class _Kind(click.Choice[str]):
    """A choice of kind that also accepts other spellings, such as the plural."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return super().convert(kind_named(value), param, ctx)


class _Importance(click.Choice[str]):
    """A choice of importance that also accepts the first letter."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return super().convert(importance_named(value), param, ctx)


def _list_option(
    *names: str, parse: Callable[[Iterable[str]], tuple[str, ...]] = list_items, metavar: str, help: str
) -> Decorator:
    """Returns an option that can be repeated, and whose values `parse` splits into one tuple of items."""

    def callback(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
        parsed = parse(values)
        if values and not parsed and option.name in ("tags", "scope"):
            # `update --tags ""` removes the tags, so an empty list must differ from an absent option.
            return ("",)
        return parsed

    return click.option(*names, multiple=True, callback=callback, metavar=metavar, help=help)


def stacked(*decorators: Decorator) -> Decorator:
    """Combines the decorators into one, as if they were written above a function in this order."""

    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def tags(help_text: str = "Tags, with commas between them.") -> Decorator:
    return _list_option("-t", "--tags", "--tag", metavar="TAGS", help=help_text)


def importance(default: str | None = "normal") -> Decorator:
    help_text = "critical, high, normal or low, or its first letter."
    levels = _Importance(IMPORTANCES, case_sensitive=False)
    return click.option("-i", "--importance", type=levels, default=default, metavar="LEVEL", help=help_text)


def kind() -> Decorator:
    kinds = _Kind(KINDS, case_sensitive=False)
    return click.option("--kind", type=kinds, metavar="KIND", help=f"One of: {', '.join(KINDS)}.")


def refs() -> Decorator:
    help_text = "Tie it to code, so that it is marked when that changes. Can be repeated."
    return _list_option("--ref", "refs", metavar="PATH[:FIRST-LAST]", help=help_text)


def supersedes() -> Decorator:
    return click.option("--supersedes", metavar="ID", help="Retire this older entry.")


def valid_from() -> Decorator:
    return click.option("--valid-from", metavar="DATE", help="Since when it is true, if not since now.")


def scope_and_expiry() -> Decorator:
    return stacked(
        _list_option("--scope", metavar="PATH_OR_GLOB", help="Where it applies, if not everywhere. Can be repeated."),
        click.option("--expires", metavar="DATE", help="The last day on which it is sent, or never."),
    )


def personal(verb: str) -> Decorator:
    return stacked(
        click.option("--global", "globally", is_flag=True, help=f"{verb} your personal store, for all your projects."),
        click.option("--private", is_flag=True, help=f"{verb} your personal store, for this project only."),
    )


def yes(help_text: str) -> Decorator:
    return click.option("-y", "--yes", is_flag=True, help=help_text)


def dry_run() -> Decorator:
    return click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")


def search_options() -> Decorator:
    """Returns the filters and paging options that `search` and `recall` share."""
    modes = "auto ranks partial matches too; and wants every word; or wants any."
    return stacked(
        click.option("--mode", type=click.Choice(("auto", "and", "or")), default="auto", help=modes),
        click.option("-n", "--limit", type=POSITIVE, default=10, metavar="N", help="At most N results (10)."),
        click.option("--skip", type=click.IntRange(min=0), default=0, metavar="N", help="Leave out the first N."),
        tags("Only entries with all of these tags."),
        _list_option("--kind", parse=kinds_named, metavar="KINDS", help="Only these kinds."),
        _list_option("-i", "--importance", metavar="LEVELS", help="Only these importances."),
        click.option("--author", metavar="NAME", help="Only entries saved by this person."),
        click.option("--since", metavar="DATE", help="Only entries saved on or after DATE."),
        click.option("--until", metavar="DATE", help="Only entries saved on or before DATE."),
        click.option("--path", metavar="FILE", help="Only entries tied or scoped to this file or folder."),
        click.option("--as-of", metavar="DATE", help="What was true on DATE."),
        click.option("--known-at", metavar="DATE", help="What the store knew on DATE."),
        click.option(
            "--all", is_flag=True, help="Every branch, and superseded, forgotten, expired and hidden entries."
        ),
    )
