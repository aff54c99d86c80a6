"""Copilot in VS Code, Devin and Cursor, by the payloads that their documentation gives."""

import json
import os

import pytest

from tests.harness import Project
from tests.hooks.agents import Agent, failures, run_hook, text_of

RULE, ON_FILE = "Ship only on Mondays", "Amounts in this file are cents"


@pytest.fixture
def shop(project):
    project.write("pay.py", "total = 1\n")
    project.remember(RULE)
    return project


def in_vscode(project, installed_for, event, **fields):
    payload = {"hook_event_name": event, "sessionId": "one", "cwd": str(project.folder)}
    payload |= {"timestamp": "2026-03-06T09:45:00.000Z", "transcript_path": "", **fields}
    name = event if installed_for == "claude" else event[0].lower() + event[1:]
    return text_of("claude", event, run_hook(project, (installed_for, name), payload))


@pytest.mark.parametrize("order", [("copilot", "claude"), ("claude", "copilot")])
def test_vscode_gets_the_snapshot_once_from_either_hook(shop, order):
    first, second = (in_vscode(shop, name, "SessionStart", source="new") for name in order)
    assert RULE in first and not second


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("editFiles", {"files": ["pay.py"]}),
        ("read_file", {"filePath": "pay.py", "startLine": 1, "endLine": 9}),
        ("replace_string_in_file", {"filePath": "pay.py", "newString": "total"}),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "pay.py"}]}),
        ("apply_patch", {"input": "*** Begin Patch\n*** Update File: pay.py\n+total\n*** End Patch\n"}),
        ("run_in_terminal", {"command": "cat pay.py"}),
    ],
)
def test_vscodes_tools_bring_the_entry_about_a_file(shop, tool, arguments):
    in_vscode(shop, "copilot", "SessionStart")
    shop.remember("--ref", "pay.py", ON_FILE)
    sent = in_vscode(shop, "copilot", "PostToolUse", tool_name=tool, tool_input=arguments, tool_response="")
    assert ON_FILE in sent and not failures(shop)


@pytest.mark.parametrize("installed_for", ["devin", "windsurf", "claude"])
def test_devin_names_its_project_only_in_a_variable(shop, tmp_path, installed_for):
    def send(event, **fields):
        payload = {"hook_event_name": event, "session_id": "one", **fields}
        env = {"DEVIN_PROJECT_DIR": str(shop.folder)}
        return text_of("claude", event, run_hook(Project(tmp_path / "away"), (installed_for, event), payload, env))

    assert RULE in send("SessionStart")
    shop.ok("lesson", "ECONNREFUSED on port 5433 -> Start the database first")
    response = {"success": False, "output": "", "error": "Error: ECONNREFUSED on port 5433"}
    assert "Start the database" in send(
        "PostToolUse", tool_name="exec", tool_input={"command": "npm test"}, tool_response=response
    )


def test_cursors_hook_in_the_home_folder_finds_the_project(shop, home):
    root = "/" + shop.folder.as_posix() if os.name == "nt" else str(shop.folder)
    payload = Agent(shop, "cursor").payload("sessionStart", workspace_roots=[root])
    sent = run_hook(Project(home / ".cursor"), ("cursor", "sessionStart"), payload)
    assert RULE in json.loads(sent)["additional_context"]


def test_an_entry_saved_in_cursors_shell_has_its_session(project, monkeypatch):
    monkeypatch.setenv("CURSOR_CONVERSATION_ID", "talk-1")
    project.remember(RULE)
    assert project.entries()[0]["session"] == "talk-1"


def test_cursor_finds_the_store_among_several_roots(shop, home, tmp_path):
    other = Project(tmp_path / "other")
    agent = Agent(shop, "cursor", workspace_roots=[str(other.folder), str(shop.folder)])
    assert (
        RULE in run_hook(Project(home / ".cursor"), ("cursor", "sessionStart"), agent.payload("sessionStart")).decode()
    )
    other.ok("init")
    shop.remember("--ref", "pay.py", ON_FILE)
    assert ON_FILE in agent.read("pay.py", 1, 1)
