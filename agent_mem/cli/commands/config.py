"""The `amem config` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.errors import AmemError
from agent_mem.ops.setup.config import Settings, config, config_set
from agent_mem.views import upkeep

_SHOW_WORDS = ("get", "show", "list", "ls")


@subcommand("config", "amem config set compact.retain_days 30\namem config set --local learn.with claude")
@click.argument("words", nargs=-1, metavar="[get KEY | set KEY VALUE]")
@click.option("--local", is_flag=True, help="For this clone only. The VALUE null removes the setting.")
@click.option("--global", "globally", is_flag=True, help="For all your projects that do not set it.")
def command(invocation: Invocation, words: tuple[str, ...], **level: bool) -> None:
    """Show the settings, or change one."""
    if words[:1] == ("set",):
        if len(words) < 3:
            raise click.UsageError("config set needs a key and a value.", click.get_current_context())
        changed = invocation.run(config_set, words[1], " ".join(words[2:]), **level)
        invocation.print_confirmation(changed, upkeep.setting_changed)
        return
    keys = words[1:] if words and words[0] in _SHOW_WORDS else words
    if len(keys) > 1 or any("=" in key for key in keys):
        message = "Nothing was changed. Use `amem config set KEY VALUE` or `amem config get KEY`."
        raise click.UsageError(message, click.get_current_context())
    settings = invocation.run(config, **level)
    invocation.print_result(_select(settings, keys[0]) if keys else settings, upkeep.settings)


def _select(settings: Settings, name: str) -> Settings:
    """Returns only the setting with that name, or the settings in the section with that name."""
    found = {key: value for key, value in settings.config.items() if f"{key}.".startswith(f"{name}.")}
    if not found:
        raise AmemError(f"There is no setting {name[:80]!r}.", f"The settings are: {', '.join(settings.config)}.")
    return settings._replace(config=found)
