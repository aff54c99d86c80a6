"""`--help`, its examples, and advice on a mistyped command."""

import re
import shlex
from itertools import takewhile
from pathlib import Path

import click
import pytest

from agent_mem.cli import commands
from agent_mem.cli.app import COMMANDS, HIDDEN_COMMANDS, amem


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


def test_help_lists_every_command_once_under_its_task(empty):
    sections = re.findall(r"^(\w[\w ]*):\n((?:  .*\n)+)", empty.ok("--help"), re.MULTILINE)
    listed = {task: tuple(re.findall(r"^  (\w+) +\S", lines, re.MULTILINE)) for task, lines in sections}
    assert {task: listed[task] for task in COMMANDS} == COMMANDS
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
