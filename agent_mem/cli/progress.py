"""A progress bar, for a terminal only."""

import sys
from collections.abc import Callable

from agent_mem.cli.invocation import echo

_WIDTH = 30


def progress_bar(label: str) -> Callable[[int, int], None] | None:
    """It is wiped when the work is done."""

    def draw(done: int, total: int) -> None:
        line = f"{label} [{'#' * (_WIDTH * done // total):-<{_WIDTH}}] {done}/{total}"
        echo(f"\r{line}" if done < total else f"\r{' ' * len(line)}\r", error=True, end="")

    return draw if sys.stderr and sys.stderr.isatty() else None
