"""Catches a git habit: naming a second branch where `amem branch` and `amem merge` expect free text."""

from agent_mem.cli import guesses
from agent_mem.cli.invocation import Invocation
from agent_mem.model.locations import MAIN
from agent_mem.workspace.overview import branch_names


def check_not_a_branch_name(invocation: Invocation, words: guesses.Words, right_form: str) -> None:
    """Refuses a purpose or summary that only names a branch, such as `main` or `into main`."""
    first = guesses.first_word(words)
    is_one_name = (first and len(words) == 1) or (len(words) == 2 and first in ("into", "to", "from"))
    if is_one_name and words[-1] in (MAIN, *invocation.run(branch_names)):
        guesses.refuse(words[0], right_form)
