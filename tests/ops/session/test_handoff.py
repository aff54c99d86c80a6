"""Handing unfinished work over, and what survives a later session or a compaction."""

import pytest

from tests.harness import Project, git
from tests.hooks.agents import Agent

STATE = "Done: cursors.\nTried: offsets, which were too slow. " + "A detail. " * 100 + "\nNext: the last page."


def test_a_handoff_is_saved_replaced_printed_listed_and_closed(project):
    assert "No open" in project.ok("handoff")
    project.ok("handoff", "Pager-rewrite", "just", "begun")
    project.ok("handoff", "pager rewrite", "-", stdin=STATE.replace("\n", "\r\n"))
    (entry,) = project.entries()
    assert (entry["title"], entry["text"], entry["kind"]) == ("Pager-rewrite", STATE, "task")
    assert project.ok("handoff", "pager-rewrite").endswith(f"]\n{STATE}\n")
    assert "- Pager-rewrite: Done: cursors." in project.ok("handoff")
    assert "Open: Pager-rewrite" in project.refused("handoff", "pagre", "--done")
    for guess in (["done", "pager-rewrite"], ["pager-rewrite", "done"], ["list"], ["save", "pager", "a text"]):
        project.refused("handoff", *guess, code=2)
    project.refused("handoff", "pager-rewrite", "-", stdin=" ")
    project.ok("handoff", "pager-rewrite", "--done")
    assert project.memory.handoff().handoffs == []
    assert "Pager" not in project.ok("snapshot")
    assert "done]" in project.ok("handoff", "pager-rewrite")
    project.ok("undo")
    assert project.ok("snapshot").count("Pager-rewrite") == 1
    project.assert_history_is_clean()


def test_every_open_handoff_is_in_a_full_snapshot_this_branchs_first(git_project):
    project = git_project
    project.ok("handoff", "pager", STATE)
    project.git("checkout", "-b", "other")
    for number in range(14):
        project.ok("handoff", f"job{number}", STATE)
    project.git("checkout", "main")
    project.ok("compact", "--hard")
    project.load({"text": f"Rule {number} " + "holds " * 60, "importance": "critical"} for number in range(40))
    start = Agent(project).start()
    assert start.index("- pager:") < start.index("- job13:") < start.index("- job0:") < start.index("Rule")
    assert all(f"- job{number}:" in start for number in range(14))


@pytest.mark.parametrize(
    ("prompt", "brings"),
    [
        ("continue the pager work", True),
        ("How is the Pager Rewrite going?", True),
        ("continue with the cursors and offsets", True),
        ("continue the invoice work", False),
        ("rewrite the readme", False),
    ],
)
def test_a_prompt_brings_the_handoff_that_it_is_about_whole_and_once(project, prompt, brings):
    project.ok("handoff", "pager-rewrite", STATE)
    project.ok("handoff", "billing", "Next: refunds")
    agent = Agent(project)
    assert "the last page" not in agent.start()
    sent = agent.ask(prompt)
    assert ("\nNext: the last page." in sent) == brings
    assert "refunds" not in sent + agent.ask("continue the billing work") + agent.ask(prompt)
    assert agent.ask(prompt) == ""


@pytest.mark.parametrize("client", ["claude", "copilot"])
def test_after_a_compaction_the_session_gets_its_requests_and_handoff_back(project, monkeypatch, client):
    agent = Agent(project, client)
    agent.ask("From now on, answer briefly")
    for session, name in (("first", "pager"), ("another", "billing")):
        monkeypatch.setenv("AMEM_SESSION", session)
        project.ok("handoff", name, f"{STATE} End of {name}.")
    project.ok("learn")
    project.ok("learn", "--done")
    sent = agent.start("compact") if client == "claude" else agent.send("preCompact") + agent.ask("go on now")
    assert sent.count("From now on, answer briefly") == 1
    assert "End of pager." in sent
    assert "End of billing." not in sent


def test_an_automatic_summary_never_displaces_a_written_one(project):
    project.load([{"kind": "session", "text": "The refresh flow is next", "created": "2025-01-01T00:00:00Z"}])
    for number in range(4):
        agent = Agent(project, session=f"later{number}")
        agent.edit(f"part{number}.py")
        agent.stop()
    snapshot = project.ok("snapshot")
    assert "WHERE WORK STOPPED: The refresh flow is next" in snapshot
    assert "SINCE THEN: Edited part3.py" in snapshot


def test_undo_takes_back_a_new_handoff(project):
    for name, text in (("c++", "first state"), ("c++", "second state"), ("c#", "another state")):
        project.ok("handoff", name, text)
    project.ok("undo")
    assert [one.text for one in project.memory.handoff().handoffs] == ["second state"]


def test_a_save_after_a_teammate_closed_it_keeps_it_open(project, tmp_path):
    git(tmp_path, "init", "--bare", "remote.git")
    project.ok("handoff", "auth", "nearly done")
    project.ok("push", "--remote", tmp_path / "remote.git")
    sam = Project(tmp_path / "sam")
    sam.ok("pull", "--remote", tmp_path / "remote.git")
    project.ok("handoff", "auth", "--done")
    project.ok("push")
    sam.ok("handoff", "auth", "refresh is broken")
    sam.ok("push")
    project.ok("pull")
    (merged,) = project.memory.handoff().handoffs
    assert (merged.text, merged.notes) == ("refresh is broken", [])
