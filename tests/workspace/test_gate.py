"""The snapshot, the hooks and the rule files agree on what a model may be sent unasked."""

import pytest

from tests.hooks.agents import Agent

TEXT = "Rotate the staging certificate for berths"


def sent_by_each_path(project):
    at_start = Agent(project, session="start").start()
    project.ok("sync", "--codex")
    return {
        "snapshot": project.ok("snapshot"),
        "rule file": project.files()["AGENTS.md"].decode(),
        "start": at_start,
        "prompt": Agent(project, session="prompt").ask("rotate the staging certificate"),
        "file": Agent(project, session="file").edit("berths.py"),
    }


@pytest.mark.parametrize(
    ("fields", "is_sent"),
    [
        ({}, True),
        ({"valid_until": "2999-01-01"}, True),
        ({"done": "2026-01-02"}, False),
        ({"valid_until": "2026-01-02"}, False),
    ],
)
def test_every_path_sends_the_same_entry_or_none_does(project, fields, is_sent):
    project.write("berths.py", "BERTHS = 40\n")
    project.load([{"text": TEXT, "kind": "task", "importance": "critical", "refs": ["berths.py"], **fields}])
    sent = {path: TEXT in text for path, text in sent_by_each_path(project).items()}
    assert sent == dict.fromkeys(sent, is_sent)
    assert project.json("snapshot")["critical"]["total"] == is_sent
    assert TEXT in project.ok("search", "certificate", "--all")


def test_an_entry_counts_as_sent_only_if_the_snapshot_showed_it(project):
    quoted = project.remember(TEXT, "-i", "low")
    project.remember("Another note, which is the newest of its file", "-i", "low")
    project.remember(f"The runbook mentions [{quoted} ] in passing")
    project.ok("remember", "Deploy to staging with make ship", "--file", "system/deploy.md")
    agent = Agent(project)
    assert "make ship" in agent.start()
    assert TEXT in agent.ask("rotate the staging certificate")
    assert agent.ask("how do we deploy with make ship?") == ""
