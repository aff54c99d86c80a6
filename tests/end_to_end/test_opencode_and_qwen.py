"""Slash commands, sub-agents, `--global` and `--local` in the real OpenCode and Qwen Code."""

import pytest

from tests.end_to_end.agents import OpenCode, Qwen
from tests.harness import git

USAGE, SKILL = "This project keeps long-term memory", "Long-term memory for this project, kept in"
RULE, NOTE = "Berths are booked in half-open intervals", "The pontoons were painted blue"


@pytest.mark.parametrize(("client", "slash_command"), [(OpenCode, "recall"), (Qwen, "/amem:recall")])
def test_beside_codex_and_a_global_install_everything_arrives_once(
    client, slash_command, npm_folder, git_project, home
):
    agent = client(git_project, home, npm_folder)
    git_project.remember("-i", "high", RULE)
    git_project.remember(NOTE)
    agent.install("--codex", "--claude")
    agent.install("--global")
    arguments, variables = agent.prepare("dredging" if client is OpenCode else f"{slash_command} dredging")
    if client is OpenCode:
        arguments += ["--command", slash_command]
    calls = [agent.shell("amem remember 'Dredging starts in May'"), agent.shell("npm test")]
    run = agent._beside_model([str(agent.program), *arguments], variables, calls, "Saved.")

    once = (USAGE, RULE, NOTE, "Question: dredging")
    assert [run.request(0).count(text) for text in once] == [1, 1, 1, 1]
    assert "Answer the question" not in git_project.ok("learn"), "the command's text was kept as the user's words"
    # The shell gives the saved entry its session, and the hooks give the summary theirs.
    sessions = [entry.get("session") for entry in git_project.entries() if entry["text"] not in once]
    assert len(sessions) == 2
    assert sessions[0] and sessions[0] == sessions[1]


@pytest.mark.parametrize("flag", ["--global", "--local"])
@pytest.mark.parametrize("client", [OpenCode, Qwen])
def test_a_personal_install_reaches_the_agent_and_its_sub_agent_and_git_sees_nothing(
    client, flag, npm_folder, git_project, home
):
    agent = client(git_project, home, npm_folder)
    git_project.remember(NOTE)
    before = git(git_project.folder, "status", "--porcelain")
    agent.install(flag)
    arguments, variables = agent.prepare("Delegate the survey")
    calls = [agent.delegate("List the files"), agent.shell("ls")]
    run = agent._beside_model([str(agent.program), *arguments], variables, calls, "Done.")

    # The requests are the agent's first, the sub-agent's two, and the agent's last.
    assert ["Delegate the survey" in run.request(number) for number in range(4)] == [True, False, False, True]
    assert [run.request(number).count(NOTE) for number in (0, 2, 3)] == [1, 1, 1]
    assert run.request(0).count(SKILL) == 1
    assert run.request(0).count(USAGE) == 1
    assert git(git_project.folder, "status", "--porcelain") == before
