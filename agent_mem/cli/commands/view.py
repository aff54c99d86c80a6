"""The `amem view` command."""

import sys
import webbrowser
from pathlib import Path

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.review.page_file import write_page
from agent_mem.views.page import render, written


@subcommand("view", "amem view\namem view --output memory.html --no-open")
@click.option("-o", "--output", metavar="FILE", help="Write a page to pass on, without personal or local data.")
@click.option("--no-open", is_flag=True, help="Open no browser, even on a terminal.")
def command(invocation: Invocation, output: str | None, no_open: bool) -> None:
    """Write a page on which a person can check the memory, and open it."""
    page = invocation.run(write_page, render, output)
    invocation.print_confirmation(page, written)
    if sys.stdout.isatty() and not (no_open or invocation.json):
        webbrowser.open(Path(page.path).as_uri())
