"""The retired `/context` command, and the files of the Claude Code plugin."""

import json
from unittest import mock

import pytest

from agent_mem.version import __version__
from tests.harness import REPOSITORY

# Release 1.0.0 installed this text.
CONTEXT_COMMAND = b"""\
---
description: Show what project memory holds
argument-hint: "[topic]"
---

Run `amem snapshot`, and tell the user in a few lines where work stopped, what is open and what matters most.

If there is a topic below, also run `amem search 'KEY WORDS' -n 5` with a few plain words \
that you choose for it.

Topic: $ARGUMENTS
"""


def commands_named(project, name):
    return {path for path in project.files() if path.rpartition("/")[2].startswith(f"{name}.")}


@pytest.fixture
def with_old_command(project):
    with (
        mock.patch("agent_mem.ops.install.assets.command_files", lambda: {"context.md": CONTEXT_COMMAND}),
        mock.patch("agent_mem.ops.install.assets._RETIRED_COMMANDS", {}),
    ):
        project.ok("install", "--claude", "--gemini", "--cursor", "--copilot")
    assert len(commands_named(project, "context")) == 4
    return project


@pytest.mark.parametrize("has_ledger", [True, False])
@pytest.mark.parametrize("command", [("install", "--all"), ("doctor", "--fix"), ("uninstall",)])
def test_the_old_command_is_removed_in_every_format(with_old_command, command, has_ledger):
    project = with_old_command
    if not has_ledger:
        (project.store / ".local/installed.json").unlink()
    project.run(*command)
    assert commands_named(project, "context") == set()
    assert bool(commands_named(project, "snapshot")) == (command != ("uninstall",))


def test_an_edited_old_command_is_kept_even_with_force(with_old_command):
    project, path = with_old_command, ".claude/commands/context.md"
    project.write(path, CONTEXT_COMMAND.decode() + "Answer in French.\n")
    project.ok("install", "--all", "--force")
    assert commands_named(project, "context") == {path}
    assert b"French" in project.files()[path]


def test_the_plugin_has_the_version_hooks_and_server_that_install_writes(empty):
    (offered,) = json.loads((REPOSITORY / ".claude-plugin/marketplace.json").read_bytes())["plugins"]
    folder = REPOSITORY / offered["source"]
    plugin = json.loads((folder / ".claude-plugin/plugin.json").read_bytes())
    empty.ok("install", "--claude", "--mcp")
    installed = empty.files()
    assert plugin["version"] == __version__
    assert plugin["mcpServers"] == json.loads(installed[".mcp.json"])["mcpServers"]
    assert json.loads((folder / "hooks/hooks.json").read_bytes()) == json.loads(installed[".claude/settings.json"])
