import subprocess
import sys

from tests.harness import git

WRITERS, EACH, PRESENT = 16, 20, 10_000
WRITER = f"""
import sys
from agent_mem import Memory

memory = Memory.open()
sys.stdin.read()
for number in range({EACH}):
    memory.remember(f"Writer {{sys.argv[1]}} saved {{number}}")
memory.commit(f"Writer {{sys.argv[1]}}")
"""


def test_sixteen_writers_on_a_large_store_lose_nothing(project):
    present = [f"Berth {number} is free" for number in range(PRESENT)]
    lines = (f"- [2026-03-06 09:45] {text} <!-- id:old{number} -->\n" for number, text in enumerate(present))
    project.write(".context/memory/notes.md", "".join(lines))
    project.ok("commit")
    # Compile once here, not in each writer.
    subprocess.run([sys.executable, "-c", "import agent_mem.api, agent_mem.workspace.transaction"], check=True)

    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, str(name)], cwd=project.folder, **pipes)
        for name in range(WRITERS)
    ]
    for writer in writers:
        writer.stdin.close()
    outcomes = []
    for writer in writers:
        with writer:
            outcomes.append((writer.stderr.read().decode(), writer.wait()))
    assert outcomes == [("", 0)] * WRITERS

    expected = sorted([*present, *(f"Writer {name} saved {n}" for name in range(WRITERS) for n in range(EACH))])
    assert project.texts() == expected
    committed = git(project.store, "show", "HEAD:memory/notes.md").splitlines()
    assert sorted(line.partition("] ")[2].partition(" <!--")[0] for line in committed) == expected
    project.assert_history_is_clean()
