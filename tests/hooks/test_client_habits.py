"""What hooks do about the habits of single agents. `tests/end_to_end` shows that the real agents have them."""

import json
import os
import sys
from unittest import mock

import pytest

from agent_mem.clients.skill import command_files
from agent_mem.model.text.slash_commands import as_typed
from agent_mem.ops.session import snapshot
from tests.hooks.agents import Agent, run_hook

SNAPSHOT, USAGE = "CONTEXT SNAPSHOT", "This project keeps long-term memory in"
DEPLOY, QUESTION = "Deploy to staging with make ship", "how do we deploy to staging?"
REQUEST = "never use mock.patch, remember that"
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="only a forked hook sees the test's patch")


@pytest.fixture
def transcript(tmp_path):
    path = tmp_path / "chat.jsonl"
    path.write_text("{}\n")
    return path


def test_gemini_gets_its_snapshot_with_the_first_prompt(project, transcript):
    assert SNAPSHOT in Agent(project, "gemini", "a script").send("SessionStart", source="startup")
    agent = Agent(project, "gemini", transcript_path=str(transcript))
    assert agent.send("SessionStart", source="startup") == ""
    assert [SNAPSHOT in agent.ask(prompt) for prompt in ("Hello", "Go on")] == [True, False]
    assert agent.start("resume") == ""


def test_each_compaction_in_geminis_transcript_brings_one_snapshot(project, transcript):
    agent = Agent(project, "gemini", transcript_path=str(transcript))
    agent.start()
    for number in range(2):
        project.remember(f"Berth {number} is dredged")
        assert agent.shell("ls") == ""
        transcript.write_text(transcript.read_text() + '{"removeIds":["a"]}\n')
        assert SNAPSHOT in agent.shell("ls")


def test_geminis_sub_agent_is_told_apart_by_the_newer_transcript(project, transcript):
    agent = Agent(project, "gemini", transcript_path=str(transcript))
    agent.start()
    child = transcript.parent / agent.session / "child.jsonl"
    child.parent.mkdir()
    child.write_text("{}\n")
    os.utime(child, (1000, 1000))
    assert agent.shell("ls") == ""
    os.utime(transcript, (500, 500))
    assert [SNAPSHOT in agent.shell("ls") for _ in range(2)] == [True, False]


def test_the_task_of_copilots_sub_agent_is_no_request_of_the_users(project):
    given = Agent(project, "copilot").send("subagentStart", agentId="child")
    assert Agent(project, "copilot", "child").ask(f"{given}\n\n{REQUEST}") == ""
    assert project.json("inbox")["items"] == []
    assert "asks you to remember" in Agent(project, "copilot").ask(REQUEST)


def test_copilots_start_after_the_first_prompt_does_not_repeat_its_notes(project):
    project.remember(DEPLOY)
    project.remember("Amounts are in cents")
    agent = Agent(project, "copilot")
    assert DEPLOY in agent.ask(QUESTION)
    given = agent.start("new")
    assert "Amounts are in cents" in given
    assert DEPLOY not in given


def start_overtaken_by_a_prompt(project, prompt):
    """Returns the replies to Copilot's start, and to a prompt that is handled while that snapshot is being made."""
    agent, reply, briefing = Agent(project, "copilot"), project.folder.parent / "reply", snapshot.briefing

    def overtaken(*arguments, **options):
        result = briefing(*arguments, **options)
        if not reply.exists():
            payload = json.dumps(agent.payload("userPromptSubmitted", prompt=prompt))
            reply.write_text(project.spawn("hook", "copilot", "userPromptSubmitted", stdin=payload)[1])
        return result

    with mock.patch.object(snapshot, "briefing", overtaken):
        return agent.start(), reply.read_text()


@needs_fork
def test_copilots_start_leaves_out_what_a_prompt_sent_meanwhile(project):
    project.remember(DEPLOY)
    started, asked = start_overtaken_by_a_prompt(project, QUESTION)
    assert (SNAPSHOT in started, DEPLOY in started, DEPLOY in asked) == (True, False, True)
    assert Agent(project, "copilot").ask(QUESTION) == ""


@pytest.mark.parametrize("order", ["start first", "prompt first", pytest.param("at once", marks=needs_fork)])
def test_copilot_resumed_after_a_compaction_gets_one_snapshot_with_its_requests(project, order):
    agent = Agent(project, "copilot")
    agent.start()
    agent.ask(REQUEST)
    agent.send("preCompact")
    if order == "at once":
        replies = start_overtaken_by_a_prompt(project, "Hello")
    else:
        replies = (agent.start(), agent.ask("Hello")) if order == "start first" else (agent.ask("Hello"), agent.start())
    assert ["".join(replies).count(text) for text in (SNAPSHOT, REQUEST)] == [1, 1]


def test_a_prompt_between_two_hooks_of_copilots_start_brings_no_second_snapshot(project):
    start = Agent(project, "copilot", timestamp=1_700_000_000_000)
    assert SNAPSHOT in start.start()
    project.remember(DEPLOY)
    assert DEPLOY in Agent(project, "copilot").ask(QUESTION)
    assert start.start() == ""


def test_the_plugin_and_a_global_install_explain_amem_where_no_rule_block_does(project):
    def start(session, **env):
        payload = Agent(project, session=session).payload("SessionStart", source="startup")
        return run_hook(project, ("claude", "SessionStart"), payload, env).decode()

    project.ok("uninstall", "--everything")
    assert USAGE not in start("plain")
    assert USAGE in start("plugin", CLAUDE_PLUGIN_ROOT="plugin")
    project.ok("install", "--claude", "--global")
    assert USAGE in start("global")
    project.ok("sync", "--claude")
    assert USAGE not in start("with a block", CLAUDE_PLUGIN_ROOT="plugin")


@pytest.mark.parametrize("file", command_files())
def test_an_expanded_slash_command_is_read_as_the_user_typed_it(file):
    name, body = file.removesuffix(".md"), command_files()[file].decode().split("---\n", 2)[2]
    assert as_typed(body.replace("$ARGUMENTS", "port 8080")) == f"/{name} port 8080"
    assert as_typed(f"/amem:{name} port 8080") == f"/{name} port 8080"
    assert as_typed(f"Explain this:\n{body}") == f"Explain this:\n{body}"
