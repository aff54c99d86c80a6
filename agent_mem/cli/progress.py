"""A progress bar, which is drawn only on a terminal."""

import sys
from collections.abc import Callable

from agent_mem.cli.invocation import echo

_WIDTH = 30


def progress_bar(label: str) -> Callable[[int, int], None] | None:
    """Returns a callback that draws the bar and erases it at the end, or None if stderr is not a terminal."""

    def draw(done: int, total: int) -> None:
        filled = "#" * (_WIDTH * done // total)
        line = f"{label} [{filled.ljust(_WIDTH, '-')}] {done}/{total}"
        echo(f"\r{line}" if done < total else f"\r{' ' * len(line)}\r", error=True, end="")

    return draw if sys.stderr and sys.stderr.isatty() else None
