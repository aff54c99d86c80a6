"""The `amem completion` command."""

from typing import cast

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand

_EXAMPLES = """\
eval "$(amem completion bash)"   # in ~/.bashrc
eval "$(amem completion zsh)"    # in ~/.zshrc, after compinit
amem completion fish | source    # in ~/.config/fish/config.fish"""


@subcommand("completion", _EXAMPLES)
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish")))
def command(invocation: Invocation, shell: str) -> None:
    """Print the script that completes commands, ids, branches and paths."""
    from agent_mem.cli.completion import script

    amem = cast(click.Group, click.get_current_context().find_root().command)
    invocation.print_result({"script": script(amem, shell)}, lambda result: result["script"])
