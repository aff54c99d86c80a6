"""Servers that are old, odd, broken or silent."""

import pytest

from agent_mem.graph import client
from agent_mem.ops.graph import backend
from agent_mem.ops.graph.health import check_backend
from agent_mem.workspace.runner import open_workspace, run
from tests.graph.fake_server import OLD_TOOLS, TOOLS, FakeGraphiti

BERTHS = "Berths are booked by the hour"
STREAM = {"Content-Type": "text/event-stream"}


def problems(project):
    return run(open_workspace(str(project.folder)), check_backend)


def trickle(handler):
    handler.reply(200, headers=STREAM)
    while not handler.server.stopped.wait(0.02):
        handler.wfile.write(b": ping\n\n")


FAULTS = {
    "silent": (lambda handler: handler.server.stopped.wait(), "did not answer in time"),
    "trickling": (trickle, "did not answer in time"),
    "hangs up": (lambda handler: None, "cannot be reached"),
    "status": (lambda handler: handler.reply(421), "answered HTTP 421"),
    "web page": (lambda handler: handler.reply(200, b"<html>"), "not MCP"),
    "cut stream": (lambda handler: handler.reply(200, b'data: {"id"', STREAM), "hung up without an answer"),
}


@pytest.mark.parametrize(
    ("tools", "framing"), [(TOOLS, "json"), (TOOLS, "open-stream"), (OLD_TOOLS, "stream")], ids=["json", "open", "old"]
)
def test_the_round_trip_with_each_kind_of_server(linked, server, tools, framing):
    server.tools, server.framing = tools, framing
    entry = linked.remember(BERTHS)
    assert linked.json("graph", "sync")["confirmed"] == 1
    assert linked.json("recall", "berths")["facts"][0]["entries"] == [entry]
    assert "- Billing (Service): Takes payments" in linked.ok("graph", "nodes", "billing")
    assert problems(linked) == []
    linked.ok("forget", entry)
    assert linked.json("graph", "sync")["removed"] == 1


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_server_costs_one_warning(linked, server, monkeypatch, fault):
    misbehave, cause = FAULTS[fault]
    if "in time" in cause:
        monkeypatch.setattr(client, "HANDSHAKE_SECONDS", 0.1)
    server.intercept = lambda handler, message: misbehave(handler) or True
    linked.remember(BERTHS)
    for command, expected in (("commit",), "COMMITTED"), (("recall", "berths"), BERTHS), (("graph", "status"), BERTHS):
        result = linked.run(*command)
        assert result.code == 0 and expected in result.out
        assert result.err.count("\n") == 1 and cause in result.err
    assert cause in linked.refused("graph", "sync")


def test_a_stopped_server_is_a_problem_for_doctor_but_not_for_connect(linked, server):
    server.stop()
    result = linked.run("graph", "connect", server.url)
    assert result.code == 0 and "cannot be reached" in result.err
    (problem,) = problems(linked)
    assert problem.is_serious and "cannot be reached" in problem.message


def test_a_server_that_falls_silent_after_its_greeting(linked, server, monkeypatch):
    monkeypatch.setattr(backend, "BRIEF_SECONDS", 0.3)
    server.overrides["search_memory_facts"] = lambda arguments: server.stopped.wait()
    linked.remember(BERTHS)
    result = linked.run("recall", "berths")
    assert BERTHS in result.out and "did not answer in time" in result.err


def test_an_error_in_an_ordinary_result_is_a_failure_and_holds_up_no_other_entry(linked, server):
    refusal = {"error": "Queue\n\x1b[2Jis full"}
    server.overrides["add_memory"] = lambda arguments: refusal if arguments["episode_body"] == BERTHS else None
    linked.remember(BERTHS)
    linked.remember("Tides come from the almanac")
    assert "refused add_memory: Queue [2Jis full" in linked.refused("graph", "sync")
    status = linked.json("graph", "status")
    assert (status["confirmed"], status["pending"]) == (1, 1)
    server.overrides.clear()
    linked.ok("commit")
    assert len(server.episodes) == 2


def test_an_episode_whose_answer_was_lost_is_not_sent_again(linked, server):
    def accept_and_hang_up(handler, message):
        return message.get("params", {}).get("name") == "add_memory" and handler.result(message)

    server.ingestion, server.intercept = "hold", accept_and_hang_up
    linked.remember(BERTHS)
    linked.remember("Tides come from the almanac")
    assert linked.run("commit").err.count("Warning") == 1
    server.intercept = lambda handler, message: False
    linked.ok("commit")
    assert server.added() == [BERTHS, "Tides come from the almanac"]


@pytest.mark.parametrize("answer", [{"error": "No database"}, {"message": "Fine"}, {"episodes": [3]}, "text"])
def test_nothing_is_sent_without_a_listing(linked, server, answer):
    server.overrides["get_episodes"] = lambda arguments: answer
    linked.remember(BERTHS)
    assert "episodes" in linked.refused("graph", "sync")
    assert server.added() == []


def test_a_refused_deletion_is_tried_again(linked, server):
    entry = linked.remember(BERTHS)
    linked.ok("commit")
    server.overrides["delete_episode"] = lambda arguments: {"error": "Busy"}
    assert "could not be reached or refused" in linked.ok("purge", entry, "--yes")
    server.overrides.clear()
    linked.ok("commit")
    assert server.episodes == []


def test_a_redirect_is_followed_only_within_the_server(linked, server):
    def redirect_to(target):
        return lambda handler, message: handler.path == "/mcp" and not handler.reply(307, headers={"Location": target})

    server.intercept = redirect_to("/mcp/")
    linked.ok("graph", "nodes", "billing")
    other = FakeGraphiti()
    server.intercept = redirect_to(other.url)
    error = linked.refused("graph", "nodes", "billing")
    other.stop()
    assert "another host" in error and other.requests == 0


def test_doctor_hears_of_dropped_episodes_a_lost_database_and_missing_tools(linked, server, minutes_later):
    linked.remember(BERTHS)
    assert [(problem.message, problem.is_serious) for problem in problems(linked)] == [
        ("Entries not yet sent to the graph: 1.", False)
    ]
    server.ingestion = "drop"
    linked.ok("commit")
    minutes_later(11)
    assert "never stored: 1" in problems(linked)[0].message
    server.overrides["get_status"] = lambda arguments: {"status": "error", "message": "No database"}
    assert "No database" in problems(linked)[0].message
    server.tools = {"get_status": ""}
    assert "no tool named add_memory" in problems(linked)[0].message
