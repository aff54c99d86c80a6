"""The `amem doctor` command."""

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.doctor.checks import doctor
from agent_mem.views.doctor import diagnosis


@subcommand("doctor", "amem doctor --fix")
@click.option("--fix", is_flag=True, help="Apply the fixes that lose no text, then check again.")
def command(invocation: Invocation, fix: bool) -> None:
    """Check the store and its set-up, and name each fix.

    It exits with 1 if it finds a problem. Warnings and notes do not count.
    """
    result = invocation.run(doctor, fix=fix)
    invocation.print_result(result, diagnosis)
    invocation.exit_code = 0 if result.ok else 1
