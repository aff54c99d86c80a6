"""What is special to the two clients that read AGENTS.md, in one session each."""

import pytest

from tests.end_to_end.agents import OpenCode, Qwen

USAGE = "This project keeps long-term memory"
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
