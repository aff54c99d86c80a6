"""Options that several commands take."""

from collections.abc import Callable
from typing import Any

import click

from agent_mem.model.entry import IMPORTANCES, KINDS

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

POSITIVE = click.IntRange(min=1)
_IMPORTANCE = click.Choice((*IMPORTANCES, *(level[0] for level in IMPORTANCES)), case_sensitive=False)


def stacked(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def tags(meaning: str = "Tags, with commas between them.") -> Decorator:
    return click.option("-t", "--tags", "--tag", multiple=True, metavar="TAGS", help=meaning)


def importance(default: str | None = "normal") -> Decorator:
    meaning = "critical, high, normal or low, or its first letter."
    return click.option("-i", "--importance", type=_IMPORTANCE, default=default, metavar="LEVEL", help=meaning)


def kind() -> Decorator:
    kinds = click.Choice(KINDS, case_sensitive=False)
    return click.option("--kind", type=kinds, metavar="KIND", help=f"One of: {', '.join(KINDS)}.")


def refs() -> Decorator:
    meaning = "Tie it to code, so that it is marked when that changes. Can be repeated."
    return click.option("--ref", "refs", multiple=True, metavar="PATH[:FIRST-LAST]", help=meaning)


def supersedes() -> Decorator:
    return click.option("--supersedes", metavar="ID", help="Retire this older entry.")


def valid_from() -> Decorator:
    return click.option("--valid-from", metavar="DATE", help="Since when it is true, if not since now.")


def yes(meaning: str) -> Decorator:
    return click.option("-y", "--yes", is_flag=True, help=meaning)


def dry_run() -> Decorator:
    return click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")


def search_options() -> Decorator:
    modes = "auto ranks partial matches too; and wants every word; or wants any."
    return stacked(
        click.option("--mode", type=click.Choice(("auto", "and", "or")), default="auto", help=modes),
        click.option("-n", "--limit", type=POSITIVE, default=10, metavar="N", help="At most N results (10)."),
        click.option("--skip", type=click.IntRange(min=0), default=0, metavar="N", help="Leave out the first N."),
        tags("Only entries with all of these tags."),
        click.option("--kind", multiple=True, metavar="KINDS", help="Only these kinds."),
        click.option("-i", "--importance", multiple=True, metavar="LEVELS", help="Only these importances."),
        click.option("--since", metavar="DATE", help="Only entries saved on or after DATE."),
        click.option("--until", metavar="DATE", help="Only entries saved on or before DATE."),
        click.option("--path", metavar="FILE", help="Only entries tied to this file or folder of the project."),
        click.option("--as-of", metavar="DATE", help="What was true on DATE."),
        click.option("--known-at", metavar="DATE", help="What the store knew on DATE."),
        click.option("--all", is_flag=True, help="Every branch, and superseded and forgotten entries too."),
    )
