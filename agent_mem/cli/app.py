"""The `amem` command: finding the subcommand, and the one place where failures become exit codes."""

import os
from importlib import import_module

import click

from agent_mem.cli.invocation import Group, Invocation, echo, global_options
from agent_mem.errors import AmemError
from agent_mem.version import __version__

# A command's module has its name, unless that is a keyword.
COMMANDS = {
    "Start": ("init", "snapshot", "session", "status"),
    "Save": ("remember", "lesson", "commit", "write", "pin", "unpin"),
    "Find": ("search", "recall", "show", "get", "entities", "entity", "read", "log"),
    "Review and tidy": ("view", "verify", "reflect", "compact", "gc"),
    "Revise": ("update", "evolve", "forget", "restore", "undo", "purge"),
    "Branch": ("branch", "switch", "branches", "diff", "merge", "spawn"),
    "Share": ("push", "pull", "track", "resolve", "share", "export", "import", "graph"),
    "Set up": ("install", "uninstall", "sync", "hook", "mcp", "config", "doctor", "completion", "help"),
}
# For other programs to call, so help leaves them out.
HIDDEN_COMMANDS = ("merge-driver",)


class Commands(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (*self.list_commands(ctx), *HIDDEN_COMMANDS):
            return None
        module = cmd_name.replace("-", "_") + "_" * (cmd_name == "import")
        command: click.Command = import_module(f"agent_mem.cli.commands.{module}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in (*self.list_commands(ctx), *HIDDEN_COMMANDS) and not ctx.resilient_parsing:
            from agent_mem.cli.mistyped import commands_meant

            near = commands_meant(args[0], self.list_commands(ctx))
            advice = f"Did you mean {' or '.join(near)}?" if near else "`amem help` lists them."
            raise click.UsageError(f"Unknown command: {args[0]}. {advice}", ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for task, names in COMMANDS.items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(task):
                formatter.write_dl([(name, command.get_short_help_str(90)) for name, command in commands if command])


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


def run(arguments: list[str]) -> int:
    invocation = Invocation()
    try:
        return dispatch(arguments, invocation)
    except BrokenPipeError:
        # From click's own output, such as --help: the reader has what it wanted.
        return 0
    except Exception as error:
        if invocation.verbose:
            raise
        cause = f"{type(error).__name__}: {error}".partition("\n")[0][:200].rstrip(":. ")
        invocation.fail(f"Unexpected {cause}.", "If it happens again, report it with the output of --verbose.")
        return 1


def dispatch(arguments: list[str], invocation: Invocation | None = None) -> int:
    """Run one command, and give its exit code."""
    if request := os.environ.get("_AMEM_COMPLETE"):
        from agent_mem.cli.completion import answer

        return answer(amem, request)
    invocation = invocation or Invocation()
    try:
        with amem.make_context("amem", arguments, obj=invocation) as context:
            amem.invoke(context)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.UsageError as error:
        invocation.json = invocation.json or "--json" in arguments
        usage = " ".join(error.ctx.get_usage().split()) if error.ctx else ""
        invocation.fail(error.format_message(), f"{usage} (--help says more).{_advice(error)}")
        return 2
    except AmemError as error:
        if invocation.verbose:
            raise
        invocation.fail(str(error), error.hint)
        return 1
    except KeyboardInterrupt:
        invocation.fail("Interrupted.", "What was half done, the next command finishes or drops.")
        return 130
    return invocation.exit_code


def _advice(error: click.UsageError) -> str:
    if isinstance(error, click.NoSuchOption):
        return " Text that starts with a dash goes after `--`."
    if isinstance(error, click.MissingParameter) and error.param and error.param.name in ("text", "note", "query"):
        return " `-` in its place reads stdin."
    return ""
