"""`--help`, its examples, and advice on a mistyped command."""

import re
import shlex
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import click
import pytest

from agent_mem.cli import commands
from agent_mem.cli.app import COMMANDS, DAILY_COMMANDS, HIDDEN_COMMANDS, amem


def command_paths(group=amem, path=()):
    context = click.Context(group, **group.context_settings)
    for name in group.list_commands(context):
        yield (*path, name)
        if isinstance(child := group.get_command(context, name), click.Group):
            yield from command_paths(child, (*path, name))


def parse(words):
    """Raises if the command would refuse these words. Nothing runs."""
    command, context = amem, click.Context(amem, **amem.context_settings)
    while isinstance(command, click.Group):
        _, command, words = command.resolve_command(context, words)
    command.make_context(command.name, words, context)


def help_sections(project):
    """Returns the lines under each heading of `amem --help`."""
    sections = re.findall(r"^(\w[\w ]*):\n((?:  .*\n)+)", project.ok("--help"), re.MULTILINE)
    return {heading: lines.splitlines() for heading, lines in sections}


def test_help_starts_with_a_dozen_daily_commands_and_their_summaries(empty, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    sections = help_sections(empty)
    assert list(sections) == ["Options", "Daily commands", "Other commands"]
    summaries = dict(line.split(maxsplit=1) for line in sections["Daily commands"])
    assert (tuple(summaries), len(summaries)) == (DAILY_COMMANDS, 12)
    for name, summary in summaries.items():
        assert summary in empty.ok("help", name)
    assert empty.ok("help") == empty.ok("--help") == empty.ok()


def test_help_names_every_other_command_once_on_its_groups_line(empty, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    rows = [line.strip().split(":") for line in help_sections(empty)["Other commands"]]
    assert [group for group, _ in rows] == list(COMMANDS)
    for group, names in rows:
        assert names.split() == [name for name in COMMANDS[group] if name not in DAILY_COMMANDS] != []


def test_help_imports_only_the_daily_commands(empty):
    script = "import sys; from agent_mem.cli.main import dispatch; dispatch(['help']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=empty.folder, capture_output=True, text=True, check=True)
    loaded = re.findall(r"agent_mem\.cli\.commands\.(\w+)", done.stdout)
    assert sorted(loaded) == sorted([*DAILY_COMMANDS, "help"])


def test_every_command_module_is_in_one_group_or_hidden():
    modules = [path.stem.rstrip("_").replace("_", "-") for path in Path(commands.__file__).parent.glob("[a-z]*.py")]
    assert sorted(modules) == sorted([*HIDDEN_COMMANDS, *(name for names in COMMANDS.values() for name in names)])


def test_every_command_has_examples_that_it_accepts(empty):
    for path in command_paths():
        page = empty.ok("help", *path)
        assert page == empty.ok(*path, "--help")
        examples = re.findall(r"\bamem (.+)", page.partition("Example:")[2].replace(')"', ""))
        assert examples, path
        for example in examples:
            words = list(
                takewhile(lambda word: word not in ("<", ">", "|", "<<EOF"), shlex.split(example, comments=True))
            )
            assert tuple(words[: len(path)]) == path
            parse(words)


@pytest.mark.parametrize(
    "pair", ["serach search", "rember remember", "snap snapshot", "STATUS status", "lgo log", "delete forget"]
)
def test_a_mistyped_command_suggests_the_right_one(empty, pair):
    typed, meant = pair.split()
    assert f"Did you mean {meant}?" in empty.refused(typed, code=2)


def test_a_word_like_no_command_gets_no_guess(empty):
    assert "`amem help` lists them" in empty.refused("walrus", code=2)
