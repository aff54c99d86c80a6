"""Runs one command line, and turns its failure into an exit code."""

import os

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.plain import read_plain
from agent_mem.errors import AmemError


def run(arguments: list[str]) -> int:
    """Runs one command and returns its exit code. An unexpected error is raised only with `--verbose`."""
    invocation = Invocation()
    try:
        return dispatch(arguments, invocation)
    except BrokenPipeError:
        # The reader closed the pipe while click was printing, as in `amem --help | head`. That is no failure.
        return 0
    except Exception as error:
        if invocation.verbose:
            raise
        cause = f"{type(error).__name__}: {error}".partition("\n")[0][:200].rstrip(":. ")
        invocation.print_error(f"Unexpected {cause}.", "If it happens again, report it with the output of --verbose.")
        return 1


def dispatch(arguments: list[str], invocation: Invocation | None = None) -> int:
    """Runs one command and returns its exit code. Expected errors are printed, and unexpected ones are raised."""
    invocation = invocation or Invocation()
    try:
        if not os.environ.get("_AMEM_COMPLETE") and (plain := read_plain(arguments)):
            command, params, global_values = plain
            vars(invocation).update({name: value for name, value in global_values.items() if value})
            command.function(invocation, **params)
        else:
            from agent_mem.cli.app import run_with_click

            run_with_click(arguments, invocation)
    except AmemError as error:
        if invocation.verbose:
            raise
        invocation.print_error(str(error), error.hint)
        return 1
    except KeyboardInterrupt:
        invocation.print_error("Interrupted.", "What was half done, the next command finishes or drops.")
        return 130
    return invocation.exit_code
