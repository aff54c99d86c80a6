import json
import sqlite3
from contextlib import closing

import pytest

from agent_mem.clients.events import TURN_END
from agent_mem.clients.payloads import hooks_of
from agent_mem.ops.session.activity import commands_in
from tests.harness import git
from tests.hooks.agents import Agent, failures, summaries


def queued(project):
    with closing(sqlite3.connect(project.store / ".local/hooks.sqlite")) as database:
        return [subject for (subject,) in database.execute("SELECT subject FROM queue")]


def test_a_session_has_one_summary_that_grows(project):
    agent = Agent(project)
    agent.edit("src/pay.py")
    agent.shell("pytest -q", "1 failed")
    assert project.entries() == []
    agent.stop()
    (first,) = project.entries()
    assert first["text"] == "Edited src/pay.py. Tested with `pytest -q` (last run failed)."
    agent.shell("pytest -q")
    Agent(project, session="second").shell("cargo build")
    agent.stop()
    assert {entry["id"] == first["id"]: entry["text"] for entry in project.entries()} == {
        True: "Edited src/pay.py. Tested with `pytest -q`.",
        False: "Built with `cargo build`.",
    }
    head = git(project.store, "rev-parse", "HEAD")
    agent.stop()
    assert git(project.store, "rev-parse", "HEAD") == head
    project.assert_history_is_clean()


def test_only_the_projects_code_is_captured(project):
    for path in ("notes.txt", "../elsewhere.py", ".context/memory/a.py", ".context-tools/b.py"):
        Agent(project).edit(path)
    assert queued(project) == [".context-tools/b.py"]


def test_secrets_reach_no_file(project):
    value, agent = "Zq8" + "vT2mKx" + "91LpW4", Agent(project)
    agent.shell(
        f'PGPASSWORD={value} npm test; DB_PASSWORD="a {value}" pytest; mvn test -Ddb.password={value}\n'
        f"pip install -i https://robin:{value}@example.com/simple tide; cargo install --token {value} tide",
        f"password={value}",
    )
    agent.stop()
    assert len(queued(project)) == 5
    assert "npm test" in summaries(project)[0]["text"]
    assert [path for path in project.store.rglob("*") if path.is_file() and value.encode() in path.read_bytes()] == []
    assert value not in git(project.store, "log", "-p")


def test_an_event_delivered_twice_counts_once(project):
    for call in ("one", "one", "two"):
        Agent(project).edit("a.py", call)
    assert queued(project) == ["a.py", "a.py"]


def test_copilot_running_claudes_hooks_too(project):
    project.remember("Deploy to staging with make ship")
    own, question = Agent(project, "copilot", timestamp=1_800_000_000_990), "how do we deploy to staging?"

    def borrowed(event, **fields):
        payload = Agent(project).payload(event, timestamp="2027-01-15T08:00:00.990Z", **fields)
        return project.spawn("hook", "claude", event, stdin=json.dumps(payload), env={"COPILOT_CLI": "1"})

    assert borrowed("UserPromptSubmit", prompt=question) == (0, "", "")
    assert "make ship" in own.ask(question)
    own.shell("npm test")
    result = {"text_result_for_llm": "\n<completed with exit code 0>"}
    borrowed("PostToolUse", tool_name="Bash", tool_input={"command": "npm test"}, tool_result=result)
    assert queued(project) == ["npm test"]
    assert failures(project) == ""


def test_with_capture_off_pending_memory_is_still_committed(project):
    project.ok("config", "set", "hooks.capture", "false")
    project.remember("Amounts are in cents")
    Agent(project).edit("a.py")
    Agent(project).stop()
    assert queued(project) == summaries(project) == []
    project.assert_history_is_clean()


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("ls; git status", []),
        ("(cd web && npm test)", ["test: npm test"]),
        ("uv run pytest -q > out.txt 2>&1 | tail", ["test: uv run pytest -q"]),
        ('pip install "click>=8"', ['install: pip install "click>=8"']),
        ("cargo \\\n  build # slow; make tea", ["build: cargo build"]),
        ('git commit -m "Fix it\n\nmake tests pass; npm install too"', []),
        ("cat > Makefile <<'END'\nmake all\nEND\ngo test ./...", ["test: go test ./..."]),
        ('NAME="a b" python -m pytest -k "a|b"', ['test: python -m pytest -k "a|b"']),
        ("echo 'never closed; npm test", []),
    ],
)
def test_commands_in_a_script(script, expected):
    assert [f"{one.activity}: {one.subject}" for one in commands_in(script, False)] == expected


def test_a_failed_script_blames_none_of_its_several_commands():
    assert [one.failed for one in commands_in("npm ci && npm test", True)] == [None, None]


def test_copilots_last_message_is_read_from_a_transcript_that_appears_late(tmp_path, monkeypatch):
    transcript = tmp_path / "events.jsonl"
    record = '{"type": "assistant.message", "data": {"content": "It needed the datum"}}\n'
    monkeypatch.setattr("time.sleep", lambda seconds: transcript.write_text(record))
    event = hooks_of("copilot").read(TURN_END, {"transcriptPath": str(transcript)})
    assert event.read_answer() == "It needed the datum"
