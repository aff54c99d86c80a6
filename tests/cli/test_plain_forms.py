"""The hot commands run without click in their plain forms, and must read those forms as click does."""

import io
import random
import subprocess
import sys
from importlib import import_module

import pytest

from agent_mem.cli.app import run_with_click
from agent_mem.cli.invocation import Invocation
from agent_mem.cli.main import dispatch
from agent_mem.cli.options import GLOBAL_OPTIONS
from agent_mem.cli.plain import HOT_COMMANDS, read_plain

WORDS = [
    "use",
    "pnpm",
    "list",
    "all",
    "add",
    "high",
    "two words",
    "a=b",
    "tags=x",
    "kind:task",
    "-",
    "",
    "é",
    "-5",
    "--",
]
VALUES = [
    "5",
    "0",
    " 7",
    "1_0",
    "٣",
    "high",
    "H",
    "Tasks",
    "decision",
    "or",
    "AND",
    "a,b",
    "",
    "-",
    "-x",
    "--json",
    "x y",
]


class RecordedError(Exception):
    pass


def reading(monkeypatch, run, arguments):
    """What the operation is called with, or else the exit code."""

    def record(invocation, operation, *args, progress=None, **kwargs):
        raise RecordedError(operation, args, kwargs, vars(invocation))

    monkeypatch.setattr(Invocation, "run", record)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"From stdin\n")))
    invocation = Invocation()
    try:
        run(arguments, invocation)
    except RecordedError as recorded:
        return recorded.args
    return invocation.exit_code


def some_option(chance, options):
    option = chance.choice(options)
    flag = chance.choice(option.flags)
    if option.is_flag and chance.random() < 0.95:
        return [flag]
    value = chance.choice([*VALUES, *option.choices[:3], *["3"] * (6 * (option.minimum is not None))])
    return chance.choice(([flag, value], [flag, value], [f"{flag}={value}"], [flag + value], [flag]))


@pytest.mark.parametrize("name", HOT_COMMANDS)
def test_both_parsers_read_a_plain_form_alike(monkeypatch, name):
    chance, command = random.Random(1), import_module(f"agent_mem.cli.commands.{name}").command
    plain = 0
    for _ in range(3000):
        pieces = [some_option(chance, [*command.options, *GLOBAL_OPTIONS]) for _ in range(chance.randrange(4))]
        pieces += [[chance.choice(WORDS)] for _ in range(chance.choice((0, 1, 1, 2, 4, 5)) if command.words else 0)]
        chance.shuffle(pieces)
        before = some_option(chance, GLOBAL_OPTIONS) if chance.random() < 0.3 else []
        arguments = [*before, name, *(word for piece in pieces for word in piece)]
        if read_plain(arguments):
            plain += 1
            expected = reading(monkeypatch, run_with_click, arguments)
            assert reading(monkeypatch, dispatch, arguments) == expected, arguments
            assert not isinstance(expected, int), arguments
    assert plain > 100


@pytest.mark.parametrize(
    ("arguments", "needs_click"),
    [
        (["snapshot", "--budget", "900"], False),
        (["--json", "search", "token", "refresh", "-n", "3"], False),
        (["remember", "--decision", "-t", "auth", "-i", "high", "-"], False),
        (["remember", "Use", "pnpm", "for", "installs"], False),
        (["remember", "list"], True),
        (["search", "--help"], True),
    ],
)
def test_click_is_loaded_only_for_other_forms(project, arguments, needs_click):
    script = "import sys; from agent_mem.cli.main import run; run(sys.argv[1:]); print('click' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=project.folder, input="A fact", capture_output=True, text=True
    )
    assert done.stdout.splitlines()[-1] == str(needs_click)
