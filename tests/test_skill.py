"""The skill is valid, and every command that it or the docs give can be typed."""

import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import click
import pytest

from agent_mem.cli.app import amem
from agent_mem.cli.invocation import Invocation
from agent_mem.clients.skill import command_files, skill_files
from tests.harness import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted([*REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("skill_assets/**/*.md")])]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
# Capitals stand for a value, which the parser cannot check.
PLACEHOLDER = re.compile(r"[A-Z][A-Z_|]*(\.\.\.)?")


def shell_lines(page):
    for language, block in FENCE.findall(page):
        lines = block.replace("\\\n", " ").splitlines()
        if language in ("sh", "bash"):
            yield from lines
        else:
            # A transcript's prompts, and the examples in help texts.
            yield from (
                found[1] for line in lines if (found := re.match(r"(?:\$ | {4}|(?=amem [a-z]))(amem .*)", line))
            )
    for span in re.findall(r"`([^`]+)`", FENCE.sub("", page)):
        if span.startswith(("amem ", "agent-mem ")):
            # Brackets mark what is optional, and a table escapes its pipes.
            yield re.sub(r"[][]", "", span).replace("\\|", "|")


def commands_in(page):
    """The arguments of each."""
    for line in shell_lines(page):
        if re.search(r"\b(amem|agent-mem) ", line):
            lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            words = []
            for word in [*lexer, ";"]:
                if not re.fullmatch(r"[();<>|&]+", word):
                    words.append(word)
                    continue
                while words and re.match(r"\w+=", words[0]):
                    del words[0]
                if words[1:] and words[0] in ("amem", "agent-mem"):
                    yield words[1:]
                words = []


def complaint(arguments):
    """What the real parser says, or nothing. No command is run."""
    try:
        root = click.Context(amem, info_name="amem", obj=Invocation(), **amem.context_settings)
        _, rest, _ = amem.make_parser(root).parse_args(list(arguments))
        if rest and not PLACEHOLDER.fullmatch(rest[0]) and "--help" not in rest:
            name, command, rest = amem.resolve_command(root, rest)
            command.make_context(name, list(rest), parent=root)
    except click.MissingParameter as error:
        # Prose names a command with only the options under discussion.
        return error.format_message() if any(not word.startswith("-") for word in rest) else ""
    except click.BadParameter as error:
        return "" if any(PLACEHOLDER.fullmatch(word) for word in re.findall("'(.*?)'", error.message)) else str(error)
    except click.BadOptionUsage as error:
        return "" if rest[-1:] == [error.option_name] else error.format_message()
    except click.UsageError as error:
        return error.format_message()
    return ""


def faults_in(page):
    return {shlex.join(arguments): fault for arguments in commands_in(page) if (fault := complaint(arguments))}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(REPOSITORY).as_posix())
def test_every_command_on_the_page_parses(page):
    text = page.read_text(encoding="utf-8")
    assert faults_in(text) == {}
    assert "skill_assets" not in page.parts or list(commands_in(text))


@pytest.mark.parametrize(
    "page",
    [
        "Run `amem remembr 'x'`.",
        "| `amem search 'x' --top 5` |",
        "```sh\ncd x && AMEM_BRANCH=b amem remember 'x' -i huge  # saves\n```",
        "```console\n$ amem evolve k3f9\n```",
        "```text\n  Example:\n    amem status now\n```",
    ],
)
def test_a_wrong_command_is_noticed(page):
    assert len(faults_in(page)) == 1


def test_the_skill_is_valid_and_links_each_of_its_pages(tmp_path):
    files = skill_files()
    for path, content in files.items():
        target = tmp_path / "agent-mem" / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    validate = [Path(sysconfig.get_path("scripts"), "agentskills"), "validate", tmp_path / "agent-mem"]
    done = subprocess.run(validate, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    assert set(re.findall(r"\]\((.*?)\)", files["SKILL.md"].decode())) == files.keys() - {"SKILL.md"}


def test_a_slash_command_gives_its_arguments_to_the_model_and_never_to_a_shell():
    files = command_files()
    assert files.keys() == {"snapshot.md", "remember.md", "recall.md", "forget.md"}
    for content in files.values():
        (line,) = (line for line in content.decode().splitlines() if "$" in line)
        assert re.fullmatch(r"\w+: \$ARGUMENTS", line)
