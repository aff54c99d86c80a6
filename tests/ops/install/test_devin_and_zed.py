"""Devin's files, and the rule files that Zed would read instead of AGENTS.md."""

import json

import pytest

from tests.ops.install.test_install import tree

RULE = "Ship only on Mondays"
READ_FIRST_BY_ZED = (".rules", ".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md")


def text(project, path):
    return (project.folder / path).read_text()


def hiding(project):
    return [path for path in READ_FIRST_BY_ZED if (project.folder / path).exists()]


@pytest.mark.parametrize("flag", ["--devin", "--windsurf"])
@pytest.mark.parametrize("folder", [".devin", ".windsurf", ""])
def test_devin_gets_rules_hooks_and_mcp_in_the_folder_that_the_project_has(project, flag, folder):
    project.write(f"{folder or 'web'}/keep", "")
    project.write("web/app.js", "")
    project.remember("-i", "critical", RULE)
    project.remember("-i", "high", "--scope", "web", "Use hooks")
    before = tree(project)
    project.ok("install", flag, "--mcp")
    rules = f"{folder or '.windsurf'}/rules"
    assert RULE in text(project, f"{rules}/amem.md") and "Use hooks" in text(project, f"{rules}/amem-in-web.md")
    assert (project.folder / ".windsurf").exists() == (folder != ".devin") and not hiding(project)
    assert "SessionStart" in json.loads(text(project, ".devin/hooks.v1.json"))
    assert "amem" in json.loads(text(project, ".devin/mcp_config.json"))["mcpServers"]
    assert project.json("install", flag, "--mcp")["changes"] == []
    project.ok("uninstall")
    assert tree(project) == before


def test_devins_global_hooks_go_under_a_key(project, home):
    project.ok("install", "--devin", "--global")
    assert "SessionStart" in json.loads((home / ".config/devin/config.json").read_text())["hooks"]


@pytest.mark.parametrize("flag", ["--all", "--copilot"])
def test_no_new_file_hides_the_users_agents_md(project, flag):
    project.write("AGENTS.md", "Ours\n")
    project.remember("-i", "critical", RULE)
    before = tree(project)
    project.ok("install", flag)
    assert not hiding(project)
    assert RULE in text(project, "AGENTS.md") + text(project, ".github/instructions/amem-project.instructions.md")
    project.ok("sync", "--check", flag)
    project.ok("uninstall")
    assert tree(project) == before


def test_sync_removes_its_files_that_hide_a_later_agents_md(project):
    project.remember("-i", "critical", RULE)
    project.ok("sync", "--copilot")
    block = text(project, ".github/copilot-instructions.md")
    project.write(".windsurfrules", block)
    project.write(".cursorrules", "The user's own\n")
    project.write("AGENTS.md", "Ours\n")
    assert "keeps Zed from reading" in project.ok("doctor")
    project.ok("sync")
    assert hiding(project) == [".cursorrules"] and RULE in text(project, "AGENTS.md")
    assert (project.folder / ".windsurf/rules/amem.md").exists()
    project.ok("sync", "--check")


@pytest.mark.parametrize(
    ("own", "flag"), [("CLAUDE.md", "--codex"), ("AGENT.md", "--copilot"), ("CONTEXT.md", "--codex")]
)
def test_a_new_file_that_comes_before_another_of_the_users_is_named_once(project, own, flag):
    project.write(own, "Ours\n")
    assert [f"instead of your {own}" in project.run("sync", flag).err for _ in range(2)] == [True, False]
