"""What sub-agents, resumed sessions and compacted sessions get, in the real clients."""

import json

import pytest

from tests.end_to_end import harbour
from tests.end_to_end.agents import Copilot, Gemini, tool_call
from tests.end_to_end.harbour import FOR_FILE, FOR_QUESTION, IN_SNAPSHOT, QUESTION, USAGE, counts, run

PROMPT = "Hand this over please"
TASK = f"{QUESTION} And {harbour.REQUEST}"
RESUME = {"claude": ("--continue",), "gemini": ("--resume", "latest"), "copilot": ("--continue",)}
# This waits until two agents have run it with the same word.
MEETING = 'touch "$1.$CODEX_THREAD_ID"; until [ "$(ls "$1".* | wc -l)" = 2 ]; do sleep 0.1; done\n'


@pytest.fixture(params=harbour.FOUR_AGENTS, ids=lambda agent: agent.name)
def agent(request, npm_folder, git_project, home):
    agent = request.param(git_project, home, npm_folder)
    harbour.fill(agent)
    agent.install()
    return agent


def delegating(agent):
    """The calls with which an agent starts a sub-agent, and each of the two reads the same file."""
    read = agent.read("tides.py")
    if agent.name == "claude":
        start = tool_call("Agent", description="Look", prompt=TASK, run_in_background=False)
        return start, read, None, read
    if agent.name == "gemini":
        start = tool_call("invoke_agent", agent_name="generalist", prompt=TASK)
        return start, read, tool_call("complete_task", result={"response": "Done"}), read
    if agent.name == "copilot":
        start = tool_call("task", name="look", description="Look", prompt=TASK, agent_type="general-purpose")
        return start, read, None, read
    # Codex runs both at once, so either may take the next call. They get the same calls, and wait for each other.
    agent.project.write("meet.sh", MEETING)
    read, wait = agent.shell("sh meet.sh first; cat tides.py"), agent.shell("sh meet.sh second")
    return tool_call("spawn_agent", message=TASK) | {"namespace": "multi_agent_v1"}, read, read, wait, wait


def test_a_sub_agent_has_a_context_of_its_own(agent):
    requests = run(agent, PROMPT, *delegating(agent)).requests
    *_, parent = (request for request in requests if counts(request, PROMPT) != [0])
    *_, child = (request for request in requests if counts(request, PROMPT) == [0])
    assert counts(parent, USAGE, IN_SNAPSHOT, FOR_FILE, FOR_QUESTION) == [1, 1, 1, 0]
    # Only these run the prompt hook for a sub-agent.
    for_question = int(agent.name in ("codex", "copilot"))
    assert counts(child, USAGE, IN_SNAPSHOT, FOR_FILE, FOR_QUESTION) == [1, 1, 1, for_question]
    # A model wrote the task, so it holds no request of the user's.
    assert counts(child, harbour.REMINDER) == [0]
    assert agent.project.json("inbox")["items"] == []


def test_a_compacted_session_gets_its_memory_again(agent):
    read, prompt = agent.read("tides.py"), f"Hello. And {harbour.REQUEST}"
    own_request = "The user asked for this earlier in this session"
    if agent.name == "codex":
        # With this limit it compacts after each call, so only the request for a summary has that call's notes.
        session = run(agent, prompt, read, read, flags=("-c", "model_auto_compact_token_limit=5"))
        summaries = [request for request in json.loads(session.sent) if not request.get("tools")]
        assert [counts(request, FOR_FILE) for request in summaries] == [[1], [1]]
        assert counts(session.requests[-1], IN_SNAPSHOT, own_request) == [1, 1]
        return
    run(agent, prompt, read, agent.shell("seq 2000"), agent.shell("true"))
    if agent.name == "gemini":
        # It has no `/compress` in headless mode, but compacts a resumed session that is over this share of the limit.
        path = agent.project.folder / agent.hook_file
        path.write_text(json.dumps(json.loads(path.read_text()) | {"model": {"compressionThreshold": 0.001}}))
    else:
        run(agent, "/compact", flags=RESUME[agent.name])
    last = run(agent, "Hello", read, flags=RESUME[agent.name]).requests[-1]
    assert counts(last, r"1998\n1999", IN_SNAPSHOT, FOR_FILE, own_request) == [0, 1, 1, 1]


@pytest.mark.parametrize("agent", [Gemini, Copilot], ids=lambda agent: agent.name, indirect=True)
def test_a_resumed_session_has_each_entry_once(agent):
    """Each of these two drops a start hook's text when it resumes."""
    run(agent, QUESTION, agent.read("tides.py"))
    last = run(agent, QUESTION, agent.read("tides.py"), flags=RESUME[agent.name]).requests[-1]
    assert counts(last, QUESTION, IN_SNAPSHOT, FOR_QUESTION, FOR_FILE) == [2, 1, 1, 1]
