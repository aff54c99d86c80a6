"""The round trip against the real graphiti-core. `install_real.sh` makes the environment that it needs."""

import os
import subprocess
from pathlib import Path

import pytest

from agent_mem.graph.client import connected

PYTHON = os.environ.get("AMEM_TEST_GRAPHITI_PYTHON")
GROUP = "harbour_k3f9"

pytestmark = pytest.mark.skipif(not PYTHON, reason="AMEM_TEST_GRAPHITI_PYTHON names no environment")


@pytest.fixture
def url(tmp_path):
    command = [PYTHON, Path(__file__).with_name("real_server.py"), tmp_path, GROUP]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        yield f"http://127.0.0.1:{int(server.stdout.readline())}/mcp"


def test_entries_become_facts_and_take_them_along_when_they_go(project, url):
    def sync(*flags):
        return project.json("graph", "sync", "--wait", "60", *flags)

    def recalled(query):
        return {fact["text"]: fact for fact in project.json("recall", query)["facts"]}

    def in_graph(query):
        """Without what `recall` hides by itself."""
        with connected(url, GROUP) as graph:
            return {edge.fact for edge in graph.facts(query, 10)} | {node.name for node in graph.nodes(query, 10)}

    assert project.run("graph", "connect", url, "--group", GROUP).err == ""
    project.load([{"id": "billing1", "text": "Billing uses Stripe", "created": "2024-03-06T09:45:00Z"}])
    assert project.run("commit").err == ""
    assert sync()["confirmed"] == 1
    assert "- Billing uses Stripe [valid from 2024-03-06; source: billing1]" in project.ok("recall", "billing")
    assert "Stripe" in [node["name"] for node in project.json("graph", "nodes", "stripe")["nodes"]]

    # A later entry ends the earlier fact.
    project.load([{"id": "billing2", "text": "Billing uses Adyen", "created": "2025-01-02T10:00:00Z"}])
    sync()
    facts = recalled("billing")
    assert [(text, fact["current"]) for text, fact in facts.items()] == [
        ("Billing uses Adyen", True),
        ("Billing uses Stripe", False),
    ]
    assert facts["Billing uses Stripe"]["valid_until"] == "2025-01-02T00:00:00Z"

    # The server says "queued", and its model then fails.
    flaky = project.remember("Flaky feeds Reports")
    status = project.json("graph", "sync", "--wait", "1")
    assert [(item["state"], item["entry"]["id"]) for item in status["unconfirmed"]] == [("queued", flaky)]
    assert sync("--resend")["confirmed"] == 3

    (project.store / ".local/graph-delivery.json").unlink()
    status = sync()
    assert (status["sent"], status["removed"], status["confirmed"]) == (0, 0, 3)

    project.memory.update(flaky, text="Ledger feeds Reports")
    sync()
    assert in_graph("flaky ledger reports") == {"Ledger feeds Reports", "Ledger", "Reports"}

    project.ok("forget", flaky)
    assert project.run("commit").err == ""
    assert in_graph("ledger reports") == set()

    assert "the episodes are removed" in project.ok("purge", "billing2", "--yes")
    assert in_graph("adyen") == set()
    with connected(url, GROUP) as graph:
        assert [episode.name.split(":")[1] for episode in graph.episodes()] == ["billing1"]
