"""Options that several commands take."""

from collections.abc import Sequence

from agent_mem.cli.option import Option, Options
from agent_mem.model.entry import IMPORTANCES, KINDS
from agent_mem.model.text.argument_values import importance_named, kind_named, kinds_named, list_items

# These work both before and after a command. Their values go to the `Invocation`.
GLOBAL_OPTIONS = (
    Option("-C", "directory", metavar="DIR", help="Work as if started in DIR."),
    Option("--branch", metavar="NAME", help="Use this memory branch for this command."),
    Option("--global", "globally", is_flag=True, help="Use your personal store instead of the project's."),
    Option("--json", is_flag=True, help="Print one JSON object."),
    Option("-q", "--quiet", is_flag=True, help="Print no confirmation."),
    Option("--verbose", is_flag=True, help="Show a traceback with an error."),
)


def _items_or_blank(values: Sequence[str]) -> tuple[str, ...]:
    """`update --tags ""` removes the tags, so an empty list must differ from an absent option."""
    return list_items(values) or (("",) if values else ())


def tags(help_text: str = "Tags, with commas between them.") -> Option:
    return Option("-t", "--tags", "--tag", split=_items_or_blank, metavar="TAGS", help=help_text)


def importance(default: str | None = "normal") -> Option:
    help_text = "critical, high, normal or low, or its first letter."
    return Option(
        "-i",
        "--importance",
        choices=IMPORTANCES,
        respell=importance_named,
        default=default,
        metavar="LEVEL",
        help=help_text,
    )


def kind() -> Option:
    return Option("--kind", choices=KINDS, respell=kind_named, metavar="KIND", help=f"One of: {', '.join(KINDS)}.")


def refs() -> Option:
    help_text = "Tie it to code, so that it is marked when that changes. Can be repeated."
    return Option("--ref", "refs", split=list_items, metavar="PATH[:FIRST-LAST]", help=help_text)


def supersedes() -> Option:
    return Option("--supersedes", metavar="ID", help="Retire this older entry.")


def valid_from() -> Option:
    return Option("--valid-from", metavar="DATE", help="Since when it is true, if not since now.")


def scope_and_expiry() -> Options:
    return Options(
        (
            Option(
                "--scope",
                split=_items_or_blank,
                metavar="PATH_OR_GLOB",
                help="Where it applies, if not everywhere. Can be repeated.",
            ),
            Option("--expires", metavar="DATE", help="The last day on which it is sent, or never."),
        )
    )


def personal(verb: str) -> Options:
    return Options(
        (
            Option("--global", "globally", is_flag=True, help=f"{verb} your personal store, for all your projects."),
            Option("--private", is_flag=True, help=f"{verb} your personal store, for this project only."),
        )
    )


def yes(help_text: str) -> Option:
    return Option("-y", "--yes", is_flag=True, help=help_text)


def dry_run() -> Option:
    return Option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")


def search_options() -> Options:
    """Returns the filters and paging options that `search` and `recall` share."""
    modes = "auto ranks partial matches too; and wants every word; or wants any."
    return Options(
        (
            Option("--mode", choices=("auto", "and", "or"), default="auto", help=modes),
            Option("-n", "--limit", minimum=1, default=10, metavar="N", help="At most N results (10)."),
            Option("--skip", minimum=0, default=0, metavar="N", help="Leave out the first N."),
            tags("Only entries with all of these tags."),
            Option("--kind", split=kinds_named, metavar="KINDS", help="Only these kinds."),
            Option("-i", "--importance", split=list_items, metavar="LEVELS", help="Only these importances."),
            Option("--author", metavar="NAME", help="Only entries saved by this person."),
            Option("--since", metavar="DATE", help="Only entries saved on or after DATE."),
            Option("--until", metavar="DATE", help="Only entries saved on or before DATE."),
            Option("--path", metavar="FILE", help="Only entries tied or scoped to this file or folder."),
            Option("--as-of", metavar="DATE", help="What was true on DATE."),
            Option("--known-at", metavar="DATE", help="What the store knew on DATE."),
            Option("--all", is_flag=True, help="Every branch, and superseded, forgotten, expired and hidden entries."),
        )
    )
