import json

import pytest

from agent_mem.model.limits import HOOK_PAYLOAD_BYTES
from agent_mem.store.locate import require_store
from agent_mem.store.lock import hold_lock
from tests.hooks.agents import Agent, failures, summaries

SILENT = (0, "", "")


@pytest.mark.parametrize("stdin", [b"", b"{\xff", b"[]"])
def test_a_bad_payload_is_logged(project, stdin):
    assert project.spawn("hook", "claude", "UserPromptSubmit", stdin=stdin) == SILENT
    assert len(failures(project).splitlines()) == 1
    assert "claude UserPromptSubmit" in failures(project)


@pytest.mark.parametrize("arguments", ["hook nobody --nonsense", "-q hook --nonsense"])
def test_bad_arguments(project, arguments):
    assert project.spawn(*arguments.split(), stdin="{}") == SILENT


def test_fields_of_the_wrong_type_are_no_failure(project):
    assert Agent(project, cwd=7, session_id=None).tool(["Bash"], "text") == ""
    assert Agent(project).ask('\ud800 \0 NOT "std::map* (') == ""
    assert failures(project) == ""


def test_an_oversized_payload(project):
    payload = json.dumps(Agent(project).payload("SessionStart", padding="x" * HOOK_PAYLOAD_BYTES))
    assert project.spawn("hook", "claude", "SessionStart", stdin=payload) == SILENT
    assert "16 MiB" in failures(project)


def test_stdin_that_is_never_closed(project):
    with Agent(project).launch("UserPromptSubmit") as hook:
        assert (hook.wait(60), hook.stdout.read(), hook.stderr.read()) == (0, b"", b"")
    assert "deadline" in failures(project)


def test_with_no_store_nothing_is_said_or_written(empty, home):
    assert Agent(empty).start() == Agent(empty).edit("a.py") == ""
    assert empty.spawn("hook", "claude", "Stop", stdin="{oops") == SILENT
    assert [*empty.folder.iterdir(), *home.iterdir()] == []


def test_a_snapshot_lost_to_a_broken_config_comes_once_it_is_mended(project):
    config = (project.store / "config.yaml").read_bytes()
    project.write(".context/config.yaml", "a: [unclosed\n")
    assert Agent(project).start() == ""
    assert "config.yaml" in failures(project)
    project.write(".context/config.yaml", config)
    assert "CONTEXT SNAPSHOT" in Agent(project).ask("hello")


def test_while_the_lock_is_held_hooks_answer_and_keep_their_events(project):
    project.remember("Deploy to staging with make ship")
    project.ok("snapshot")
    # New processes, since a fork would share the lock.
    project.ok("install", "--claude")
    agent = Agent(project)
    with hold_lock(require_store(str(project.folder))):
        assert "make ship" in agent.ask("how do we deploy to staging?")
        agent.edit("a.py")
        agent.stop()
    assert "lock for 1 s" in failures(project)
    assert summaries(project) == []
    agent.stop()
    assert "a.py" in summaries(project)[0]["text"]


def test_damaged_state_is_replaced(project):
    project.write(".context/.local/hooks.sqlite", "not a database " * 100)
    agent = Agent(project)
    assert "CONTEXT SNAPSHOT" in agent.start()


def test_the_log_is_bounded(project):
    project.write(".context/.local/hook-errors.log", "old\n" * 20_000)
    project.spawn("hook", "claude", "Stop")
    assert len(failures(project).splitlines()) == 1


def test_a_rule_file_that_cannot_be_refreshed_is_logged(project):
    project.write("AGENTS.md", "<!-- amem:begin -->\nNo end.\n")
    Agent(project).stop()
    assert "AGENTS.md are damaged" in failures(project)
