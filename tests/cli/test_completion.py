"""Shell completion, through the protocol that the shells' scripts speak, and in bash itself."""

import os
import shlex
import shutil
import subprocess
import sys

import click
import pytest

from agent_mem.cli.app import amem
from agent_mem.cli.completion import SOURCES, names_of
from tests.harness import AMEM


@pytest.fixture
def tab(monkeypatch):
    """What is offered for the line's last word, with each word's description."""

    def press(project, line):
        with monkeypatch.context() as patch:
            patch.setenv("_AMEM_COMPLETE", "zsh_complete")
            patch.setenv("COMP_WORDS", f"amem {line}")
            patch.setenv("COMP_CWORD", str(len(line.split(" "))))
            code, out, err = project.run()
        assert (code, err) == (0, "")
        lines = out.strip().splitlines()
        return dict(zip(lines[1::3], lines[2::3], strict=True))

    return press


def test_ids_are_offered_by_the_state_that_a_command_takes(project, tab):
    project.load(
        [{"id": "aaaa1", "text": "Tides\nturn twice"}, {"id": "aaaa2", "text": "b"}, {"id": "cccc", "text": "c"}]
    )
    project.ok("forget", "aaaa2")
    assert set(tab(project, "show aa")) == {"aaaa1", "aaaa2"}
    assert tab(project, "update aa") == tab(project, "remember x --supersedes a") == {"aaaa1": "Tides turn twice"}
    assert set(tab(project, "restore aa")) == {"aaaa2"}
    assert set(tab(project, "forget cccc ")) == {"aaaa1", "cccc", "memory/notes.md"}
    assert tab(project, "update aaaa1 ") == {}


def test_branches_and_the_flags_that_choose_a_store(project, tab, tmp_path):
    project.ok("branch", "try/sse", "--no-switch")
    saved = project.remember("Only here", "--branch", "try/sse")
    assert list(tab(project, "switch ")) == ["main", "try/sse"]
    assert list(tab(project, "--branch t")) == list(tab(project, "search x --branch t")) == ["try/sse"]
    assert tab(project, "show ") == {}
    assert list(tab(project, "show --branch try/sse ")) == [saved]
    assert list(tab(type(project)(tmp_path / "elsewhere"), "-C ../harbour merge t")) == ["try/sse"]


def test_paths_topics_settings_and_commands(project, tab):
    project.remember("Tides turn twice", "-t", "tides")
    expected = {
        "read m": ["main.md", "memory/notes.md"],
        "pin ": ["memory/notes.md"],
        "unpin system/p": ["system/project.md"],
        "get ti": ["tides"],
        "config ": ["set"],
        "config set hooks.": ["hooks.capture", "hooks.sync_rules"],
        "config set auto_commit ": ["true", "false"],
        "config set memory.backend g": ["graphiti"],
        "search x --kind de": ["decision"],
        "reflect d": ["defrag"],
        "help sna": ["snapshot"],
        "remem": ["remember"],
        "graph st": ["status"],
        "compact --h": ["--hard", "--help"],
    }
    assert {line: list(tab(project, line)) for line in expected} == expected


def test_without_a_usable_store_nothing_is_offered_said_or_made(empty, tab):
    lines = ("show ", "switch ", "read ", "restore ", "get ", "-C absent show ", "frob x")
    assert not any(tab(empty, line) for line in lines)
    assert list(empty.folder.iterdir()) == []
    for config in ("format: 99\n", "a: [\n"):
        empty.write(".context/config.yaml", config)
        assert not any(tab(empty, line) for line in lines)


def test_every_source_belongs_to_a_parameter():
    context = click.Context(amem, **amem.context_settings)
    commands = [amem, *(amem.get_command(context, name) for name in amem.list_commands(context))]
    known = {name for command in commands for parameter in command.params for name in names_of(command, parameter)}
    assert set(SOURCES) - known == set()


def test_an_ordinary_command_loads_none_of_it(project):
    loaded = project.spawn("status", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert "agent_mem.cli.app" in loaded
    assert "completion" not in loaded


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_a_script_asks_for_its_own_shell(empty, shell):
    assert f"_AMEM_COMPLETE={shell}_complete" in empty.ok("completion", shell)


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("bash"), reason="needs bash 4.4 or newer")
def test_in_bash_a_completed_path_is_one_word_and_runs_nothing(project, tmp_path):
    name = "memory/my $(touch ran) it's *.md"
    project.write(f".context/{name}", "Text\n")
    program = tmp_path / "amem"
    program.write_text(f'#!/bin/sh\nexec {shlex.join(AMEM)} "$@"\n')
    program.chmod(0o755)
    session = """
        eval "$(amem completion bash)"
        COMP_WORDS=(amem read memory/my) COMP_CWORD=2
        $(complete -p amem | grep -o '_amem\\w*') amem
        eval "printf '%s\\n' ${COMPREPLY[*]}"
    """
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "--norc", "-c", session], cwd=project.folder, env=env, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == (name + "\n", "")
    assert not (project.folder / "ran").exists()


def test_tags_and_commits(project, tab):
    project.ok("update", project.remember("Berths are numbered", "-t", "db,deploy,ui"), "Renumbered")
    assert list(tab(project, "search x --tag d")) == ["db", "deploy"]
    assert list(tab(project, "undo ")) == [line["commit"][:7] for line in project.json("log")["commits"]]
