"""An agent that runs amem's hooks from several places delivers each event more than once."""

import json

import pytest

from tests.hooks.agents import Agent, failures, run_hook, summaries

STAMP = "2027-01-15T08:00:00.990Z"


@pytest.mark.parametrize(
    ("client", "first", "second"),
    [
        ("claude", {"prompt_id": "one"}, {"prompt_id": "two"}),
        ("codex", {"turn_id": "one"}, {"turn_id": "two"}),
        ("gemini", {"timestamp": STAMP}, {"timestamp": "2027-01-15T08:00:05.000Z"}),
        ("copilot", {"timestamp": 1_800_000_000_000}, {"timestamp": 1_800_000_005_000}),
    ],
)
def test_a_prompt_delivered_twice_is_answered_once_but_a_repeated_one_again(project, client, first, second):
    question = "how do we deploy to staging?"
    assert Agent(project, client, **first).ask(question) == ""
    # Any hook that handles the prompt from now on has something to send.
    project.remember("Deploy to staging with make ship")
    assert Agent(project, client, **first).ask(question) == ""
    assert "make ship" in Agent(project, client, **second).ask(question)
    assert failures(project) == ""


def test_a_tool_call_delivered_twice_is_answered_once(project):
    project.ok("config", "set", "--local", "hooks.max_notes", "1")
    project.write("pay.py", "RATE = 1\n")
    for text in ("Amounts are in cents", "Refunds take a week"):
        project.remember(text, "--ref", "pay.py")
    replies = [Agent(project).tool("Read", {"file_path": "pay.py"}, call=call) for call in ("one", "one", "two")]
    assert list(map(bool, replies)) == [True, False, True]


def test_a_turn_that_ends_again_after_more_work_is_summarised_again(project):
    agent = Agent(project, prompt_id="one")
    for path in ("a.py", "b.py"):
        agent.edit(path)
        agent.stop()
        agent.stop()
    (summary,) = summaries(project)
    assert "a.py" in summary["text"]
    assert "b.py" in summary["text"]


def test_the_plugin_gives_way_to_the_project_in_suggesting_a_pull(empty):
    empty.write("AGENTS.md", "<!-- amem:begin -->\n<!-- amem:end -->\n")

    def suggests(**env):
        payload = Agent(empty).payload("SessionStart", source="startup")
        return b"amem pull" in run_hook(empty, ("claude", "SessionStart"), payload, env)

    assert suggests(CLAUDE_PLUGIN_ROOT="plugin")
    hook = {"type": "command", "command": "amem hook claude SessionStart || exit 0"}
    empty.write(".claude/settings.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}))
    assert not suggests(CLAUDE_PLUGIN_ROOT="plugin")
    assert suggests()
