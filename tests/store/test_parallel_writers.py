import io
import os
from contextlib import redirect_stderr

import pytest

from tests import wine
from tests.harness import git, in_processes

# AMEM_TEST_FUZZ=4 or more gives a store of 10,000 entries.
PRESENT = 2_500 * min(4, int(os.environ.get("AMEM_TEST_FUZZ", "1")))
# Under wine, all processes share one server for their file operations, so each writer slows the others.
WRITERS, EACH = (4, 10) if wine.LINUX_GIT else (16, 20)


def write(project, name):
    """Returns what the writer printed on stderr."""
    with redirect_stderr(io.StringIO()) as printed:
        memory = project.memory
        for number in range(EACH):
            memory.remember(f"Writer {name} saved {number}")
        memory.commit(f"Writer {name}")
    return printed.getvalue()


@pytest.mark.thorough
def test_many_writers_on_a_large_store_lose_nothing(project):
    present = [f"Berth {number} is free" for number in range(PRESENT)]
    lines = (f"- [2026-03-06 09:45] {text} <!-- id:old{number} -->\n" for number, text in enumerate(present))
    project.write(".context/memory/notes.md", "".join(lines))
    project.ok("commit")

    assert in_processes(write, [(project, name) for name in range(WRITERS)]) == [""] * WRITERS

    expected = sorted([*present, *(f"Writer {name} saved {n}" for name in range(WRITERS) for n in range(EACH))])
    assert project.texts() == expected
    committed = git(project.store, "show", "HEAD:memory/notes.md").splitlines()
    assert sorted(line.partition("] ")[2].partition(" <!--")[0] for line in committed) == expected
    project.assert_history_is_clean()
