"""`install --global`, `install --local` and the slash commands, in the real clients."""

import shutil

import pytest

from tests.end_to_end import harbour
from tests.end_to_end.harbour import FOR_FILE, IN_SNAPSHOT, REMEMBER_COMMAND, USAGE, counts, run

# Codex has no commands of a project's, and Copilot's are for VS Code.
WITH_COMMANDS = ("claude", "gemini")
FACT = "the proxy takes port 8080"


@pytest.fixture(params=harbour.FOUR_AGENTS, ids=lambda agent: agent.name)
def agent(request, npm_folder, git_project, home):
    agent = request.param(git_project, home, npm_folder)
    git_project.ok("uninstall", "--everything")
    harbour.fill(agent)
    return agent


def assert_is_set_up(agent):
    """Runs `/remember` in a session that must get the usage, the skill and what the hooks send."""
    session = run(agent, f"/remember {FACT}", agent.read("tides.py"))
    assert counts(session.requests[-1], USAGE, IN_SNAPSHOT, FOR_FILE) == [1, 1, 1]
    assert "agent-mem/SKILL.md" in session.sent or "Long-term memory for this project" in session.sent
    assert (REMEMBER_COMMAND in session.sent) == (agent.name in WITH_COMMANDS)
    # The command's own instructions are not the user's words.
    assert [item["text"] for item in agent.project.json("inbox")["items"]] == [f"/remember {FACT}"]
    return session


def test_a_global_install_serves_a_project_with_a_store(agent):
    agent.install("--global", "--mcp")
    if agent.name == "codex":
        # Otherwise its first request may come before the server is up.
        config = agent.home / ".codex/config.toml"
        config.write_text(config.read_text().replace("[mcp_servers.amem]\n", "[mcp_servers.amem]\nrequired = true\n"))
    session = assert_is_set_up(agent)
    if agent.name == "claude":
        assert "Connected" in harbour.claudes_servers(agent)
    else:
        assert "Search memory with a few key words" in session.sent


def test_a_global_entry_reaches_a_project_with_no_store(agent):
    project = agent.project
    project.remember("--global", "--kind", "preference", "Keep answers short")
    agent.install("--global")
    shutil.rmtree(project.store)
    before = project.files()
    session = run(agent, f"Hello. And {harbour.REQUEST}")
    assert counts(session.requests[0], "Keep answers short", USAGE, IN_SNAPSHOT) == [1, 0, 0]
    assert project.files() == before
    assert not project.store.exists()


def test_global_and_project_hooks_together_do_each_thing_once(agent):
    agent.install("--global")
    agent.install()
    harbour.assert_each_thing_happens_once(agent)


def test_a_local_install_works_beside_the_teams_rule_file_and_leaves_no_trace(agent):
    project = agent.project
    project.write(agent.rule_file, "Moor with two lines.\n")
    project.git("add", "--all")
    project.git("commit", "-m", "Add the team's rules")
    agent.install("--local")
    assert "Moor with two lines." in assert_is_set_up(agent).sent
    assert project.git("status", "--porcelain") == ""
