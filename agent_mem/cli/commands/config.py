import click

from agent_mem.cli.invocation import Invocation, subcommand
from agent_mem.ops.settings import config, config_set
from agent_mem.views import upkeep


@subcommand("config", "amem config set compact.retain_days 30")
@click.argument("words", nargs=-1, metavar="[set KEY VALUE]")
def command(invocation: Invocation, words: tuple[str, ...]) -> None:
    """Show the settings, or change one."""
    if words[:1] != ("set",):
        invocation.answer(invocation.run(config), upkeep.settings)
    elif len(words) < 3:
        raise click.UsageError("config set needs a key and a value.", click.get_current_context())
    else:
        invocation.confirm(invocation.run(config_set, words[1], " ".join(words[2:])), upkeep.setting_changed)
