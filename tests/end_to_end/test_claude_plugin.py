"""This repository's plugin, installed in the real Claude Code from a local folder."""

import json
import shutil
import sys

import pytest

from agent_mem.clients.skill import command_files
from tests.end_to_end import harbour
from tests.end_to_end.agents import Claude
from tests.end_to_end.harbour import IN_SNAPSHOT, REMEMBER_COMMAND, run
from tests.harness import REPOSITORY

AS_EVENTS = ("--output-format", "stream-json", "--verbose")
COMMANDS = {name.removesuffix(".md") for name in command_files()}


@pytest.fixture
def claude(npm_folder, git_project, home, tmp_path):
    agent, clone = Claude(git_project, home, npm_folder), tmp_path / "clone"
    git_project.ok("uninstall", "--everything")
    harbour.fill(agent)
    for folder in (".claude-plugin", "skill_assets"):
        shutil.copytree(REPOSITORY / folder, clone / folder)
    run(agent, "", flags=("plugin", "marketplace", "add", str(clone)))
    run(agent, "", flags=("plugin", "install", "amem@amem"))
    return agent


def events_in(session):
    return [json.loads(line) for line in session.output.splitlines() if line.startswith("{")]


def test_the_plugin_alone_gives_everything(claude):
    for folder in (REPOSITORY, REPOSITORY / "skill_assets"):
        assert "Validation passed" in run(claude, "", flags=("plugin", "validate", str(folder))).output
    assert "amem:agent-mem" in harbour.assert_each_thing_happens_once(claude).sent
    assert "Connected" in harbour.claudes_servers(claude)

    session = run(claude, "/amem:remember the proxy takes port 8080", flags=AS_EVENTS)
    assert REMEMBER_COMMAND in session.sent
    assert "/remember the proxy takes port 8080" in claude.project.ok("inbox")
    (offered,) = (set(event["slash_commands"]) for event in events_in(session) if event.get("subtype") == "init")
    assert {f"amem:{name}" for name in COMMANDS} <= offered
    # Nothing installed a command without the prefix, so one of our names here would be a built-in.
    assert not COMMANDS & offered


def test_the_plugin_and_project_hooks_together_do_each_thing_once(claude):
    claude.install("--mcp")
    harbour.assert_each_thing_happens_once(claude)


def test_the_plugin_is_harmless_without_the_mcp_extra_or_the_program(claude):
    program = claude.home / "bin/amem"
    program.unlink()
    # A module that is None cannot be imported, like one that is not installed.
    code = "import sys; sys.modules['mcp'] = None; from agent_mem.__main__ import main; main()"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{code}" "$@"\n')
    program.chmod(0o755)
    assert IN_SNAPSHOT in claude.run("Hello", claude.read("tides.py")).sent
    assert "Failed" in harbour.claudes_servers(claude)

    program.unlink()
    session = claude.run("Hello", claude.read("tides.py"))
    assert session.output.strip() == "That is done."
    assert "amem: not found" not in session.sent
    assert "amem: command not found" not in session.sent
