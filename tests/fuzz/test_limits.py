"""Input past a limit is refused, with no change, in 500 MB of address space."""

import os
import subprocess
import sys

import pytest

from agent_mem.model import limits
from tests.harness import AMEM
from tests.hooks.agents import failures

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

DEEP = "[" * 30_000 + "]" * 30_000
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
CONFIG = ".context/config.yaml"
NOTES = ".context/memory/notes.md"
HUGE = 1024 * limits.MIB


def capped(project, *arguments, stdin=os.devnull):
    """The cap on processor time stands for "quickly": no load on the machine can trip it."""
    with open(stdin, "rb") as given:
        command = ["sh", "-c", 'ulimit -v 500000; ulimit -t 20; exec "$@"', "sh", *AMEM, *arguments]
        return subprocess.run(command, cwd=project.folder, stdin=given, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(
    ("path", "content", "arguments", "cause"),
    [
        ("in", "a" * (limits.ENTRY_BYTES + 1), ["remember", "-"], "64 KiB"),
        ("in", HUGE, ["write", "memory/big.md"], "64 MiB"),
        (NOTES, HUGE, ["commit"], "64 MiB"),
        ("in.jsonl", limits.IMPORT_BYTES + 1, ["import", "in.jsonl"], "256 MiB"),
        ("in.jsonl", f'{{"text": {DEEP}}}', ["import", "in.jsonl"], "too deeply"),
        (CONFIG, f"a: {DEEP}", ["status"], "deep nesting"),
        (CONFIG, ALIASES, ["status"], "aliases"),
        (".claude/settings.json", f'{{"a": {DEEP}}}', ["install", "--claude"], "not valid JSON"),
        (".codex/config.toml", f"a = {DEEP}", ["install", "--codex", "--mcp"], "not valid TOML"),
        ("AGENTS.md", HUGE, ["sync", "--codex"], "64 MiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_it_is_refused_with_its_cause(project, path, content, arguments, cause):
    before = project.files()
    file = project.write(path, "" if isinstance(content, int) else content)
    if isinstance(content, int):
        os.truncate(file, content)
    done = capped(project, *arguments, stdin=file)
    file.unlink()
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
    assert project.files() == {name: data for name, data in before.items() if name != path}


def test_init_leaves_out_a_huge_claude_md(empty):
    os.truncate(empty.write("CLAUDE.md", ""), HUGE)
    assert "CLAUDE.md is over the limit" in capped(empty, "init").stderr
    assert (empty.store / "main.md").exists()


def test_a_hook_logs_a_payload_that_is_too_large_or_deep(project):
    os.truncate(project.write("huge", ""), HUGE)
    for file, cause in ((project.folder / "huge", "16 MiB"), (project.write("deep", DEEP), "RecursionError")):
        done = capped(project, "hook", "claude", "Stop", stdin=file)
        assert (done.returncode, done.stdout, done.stderr, cause in failures(project)) == (0, "", "", True)
