"""The `amem` command as click knows it: the list of subcommands, help, and usage errors."""

import os
from functools import cache
from importlib import import_module

import click

from agent_mem.cli.invocation import Invocation, echo
from agent_mem.cli.plain import HotCommand
from agent_mem.cli.subcommand import Group, for_click, global_options
from agent_mem.version import __version__

# Every public command, by group. Each is defined in the module of the same name in `commands/`.
COMMANDS = {
    "Start": ("init", "snapshot", "session", "status"),
    "Save": ("remember", "lesson", "handoff", "learn", "commit", "write", "pin", "unpin"),
    "Find": ("search", "recall", "show", "get", "entities", "entity", "read", "log"),
    "Review": ("inbox", "view", "verify", "reflect", "compact", "gc"),
    "Revise": ("update", "evolve", "forget", "restore", "undo", "purge"),
    "Branch": ("branch", "switch", "branches", "diff", "merge", "spawn"),
    "Share": ("push", "pull", "track", "resolve", "share", "export", "import", "graph"),
    "Set up": ("install", "uninstall", "sync", "hook", "mcp", "config", "doctor", "completion", "help"),
}
# Help lists these first, each with its summary. It gives only the names of the others.
DAILY_COMMANDS = (
    *("snapshot", "search", "recall", "show"),
    *("remember", "lesson", "update", "forget"),
    *("commit", "session", "status", "view"),
)
# Only other programs call these, so help leaves them out.
HIDDEN_COMMANDS = ("merge-driver",)


class Commands(Group):
    """The top-level group, which imports a command's module only when the command is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (*self.list_commands(ctx), *HIDDEN_COMMANDS):
            return None
        return _load_command(cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in (*self.list_commands(ctx), *HIDDEN_COMMANDS) and not ctx.resilient_parsing:
            from agent_mem.cli.mistyped import suggest_commands

            suggestions = suggest_commands(args[0], self.list_commands(ctx))
            advice = f"Did you mean {' or '.join(suggestions)}?" if suggestions else "`amem help` lists them."
            raise click.UsageError(f"Unknown command: {args[0]}. {advice}", ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Writes the list of commands for the help page. Only the daily commands' modules are imported."""
        with formatter.section("Daily commands"):
            formatter.write_dl([(name, _load_command(name).get_short_help_str(90)) for name in DAILY_COMMANDS])
        rows = []
        for group, names in COMMANDS.items():
            others = [name for name in names if name not in DAILY_COMMANDS]
            rows.append((f"{group}:", " ".join(others)))
        with formatter.section("Other commands"):
            formatter.write_dl(rows)


@cache
def _load_command(name: str) -> click.Command:
    # `import` is a Python keyword, so its module needs another name.
    module = "import_" if name == "import" else name.replace("-", "_")
    command: click.Command | HotCommand = import_module(f"agent_mem.cli.commands.{module}").command
    return for_click(name, command) if isinstance(command, HotCommand) else command


@click.group(
    "amem",
    cls=Commands,
    params=global_options(hidden=False),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="`amem help COMMAND` gives a command's options and an example.",
)
@click.version_option(__version__, message="amem %(version)s")
@click.pass_context
def amem(context: click.Context) -> None:
    """Long-term memory for coding agents, kept as Markdown in .context/."""
    if not context.invoked_subcommand:
        echo(context.get_help())


def run_with_click(arguments: list[str], invocation: Invocation) -> None:
    """Runs one command. Help, completion and usage errors are handled here."""
    if request := os.environ.get("_AMEM_COMPLETE"):
        from agent_mem.cli.completion import print_completions

        invocation.exit_code = print_completions(amem, request)
        return
    try:
        with amem.make_context("amem", arguments, obj=invocation) as context:
            amem.invoke(context)
    except click.exceptions.Exit as stop:
        invocation.exit_code = stop.exit_code
    except click.UsageError as error:
        invocation.json = invocation.json or "--json" in arguments
        usage = f"{' '.join(error.ctx.get_usage().split())} (--help says more)." if error.ctx else "--help says more."
        invocation.print_error(error.format_message(), usage + _usage_advice(error))
        invocation.exit_code = 2


def _usage_advice(error: click.UsageError) -> str:
    """Returns an extra sentence for the usage errors that are common with free text, or else an empty string."""
    if isinstance(error, click.NoSuchOption):
        return " Text that starts with a dash goes after `--`."
    if isinstance(error, click.MissingParameter) and error.param and error.param.name in ("text", "note", "query"):
        return " `-` in its place reads stdin."
    return ""
