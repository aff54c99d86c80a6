"""The `amem reflect` command."""

from typing import Any

import click

from agent_mem.cli import options
from agent_mem.cli.invocation import Invocation, echo
from agent_mem.cli.subcommand import subcommand
from agent_mem.model.text.command_words import ADDING, COMMAND_FOR
from agent_mem.views import reflect as views

_OPTIONS_BY_ACTION = {
    "gather": ("since", "deep", "compaction", "dry_run"),
    "save": ("content", "dry_run"),
    "history": ("last",),
    "defrag": ("dry_run",),
}


def _looks_like_a_subcommand(word: str) -> bool:
    """Whether the word was probably meant as a subcommand: another tool's, or a typo of one of the actions."""
    from difflib import get_close_matches

    return word in COMMAND_FOR or word in ADDING or bool(get_close_matches(word, _OPTIONS_BY_ACTION, 1, 0.7))


@subcommand("reflect", "amem reflect\namem reflect save - < answer.md\namem reflect defrag --dry-run")
@click.argument("words", nargs=-1, metavar="[gather | save [TEXT] | history | defrag]")
@click.option("--since", metavar="REF", help="gather: start at this commit or date, not at the last reflection.")
@click.option("--deep", is_flag=True, help="gather: add the lines that changed in memory files.")
@click.option("--compaction", is_flag=True, help="gather: ask what to keep before `amem compact`.")
@click.option("--content", help="save: the reflection. Without it or TEXT, stdin is read.")
@click.option("--last", type=click.IntRange(min=1), metavar="N", help="history: the newest N (5).")
@options.dry_run()
def command(invocation: Invocation, words: tuple[str, ...], **params: Any) -> None:
    """Review memory: gather what changed, then save your conclusions.

    gather (the default) prints what changed and what looks wrong, with questions. save keeps your answer, makes
    entries of its lessons and gaps, and marks its stale entries. history lists past reflections. defrag reports on
    memory's health and marks old entries stale.
    """
    action = words[0].lower() if words else "gather"
    if action not in _OPTIONS_BY_ACTION:
        message = f"{words[0][:40]!r} is not gather, save, history or defrag. `amem reflect save -` saves a reflection."
        if words[1:] or " " in action or _looks_like_a_subcommand(action):
            raise click.UsageError(message, click.get_current_context())
        # The npm tool treated any other word as gather, and scripts may rely on that.
        echo(f"Warning: {message} This is gather.", error=True)
        action = "gather"
    if words[1:] and action != "save":
        flags = ", ".join("--" + name.replace("_", "-") for name in _OPTIONS_BY_ACTION[action])
        raise click.UsageError(f"reflect {action} takes no words, only {flags}.", click.get_current_context())
    for name, value in params.items():
        if value and name not in _OPTIONS_BY_ACTION[action]:
            flag = "--" + name.replace("_", "-")
            raise click.UsageError(f"reflect {action} does not take {flag}.", click.get_current_context())
    # These are imported late, so that `--help` and shell completion do not load them.
    from agent_mem.ops.review.reflect import defrag, gather, history, save

    if action == "save":
        text = invocation.content_from(words[1:], params["content"])
        invocation.print_confirmation(invocation.run(save.reflect_save, text, dry_run=params["dry_run"]), views.saved)
    elif action == "history":
        invocation.print_result(invocation.run(history.reflect_history, params["last"] or 5), views.history)
    elif action == "defrag":
        invocation.print_result(invocation.run(defrag.reflect_defrag, dry_run=params["dry_run"]), views.defragged)
    else:
        result = invocation.run(
            gather.reflect, since=params["since"], deep=params["deep"], compaction=params["compaction"]
        )
        invocation.print_result(result, views.gathered)
