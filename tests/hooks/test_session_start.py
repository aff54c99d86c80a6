"""What the start of a session sends: nothing twice, no filler, and what is likely to matter."""

import pytest

from agent_mem.model.markdown.filler import without_filler
from tests.hooks.agents import Agent

RULE = "Money is kept in whole cents, because floats lost a cent on refunds"


def test_what_the_rule_file_held_is_not_sent_again(project):
    project.remember(RULE, "-i", "critical")
    project.ok("sync", "--claude")
    project.remember("Never drop the bookings table", "-i", "high")
    agent = Agent(project)
    sent = agent.start()
    assert "Never drop" in sent
    assert RULE not in sent
    assert "NOT SHOWN" not in sent
    assert agent.ask("why is money kept in whole cents?") == ""
    assert RULE in Agent(project, "gemini", "another client").start()


def test_what_sync_wrote_after_the_client_loaded_its_rules_is_sent(project):
    project.remember(RULE, "-i", "critical")
    changed = project.remember("Tokens last 15 minutes", "-i", "high")
    project.ok("sync", "--claude")
    agent = Agent(project)
    assert agent.start() == "CONTEXT SNAPSHOT: nothing more to know."
    project.remember("Never drop the bookings table", "-i", "high")
    project.ok("update", changed, "Tokens last 30 minutes")
    project.ok("sync", "--claude")
    for sent in (agent.start("compact"), agent.send("SubagentStart", agent_id="helper")):
        assert "Never drop" in sent
        assert "30 minutes" in sent
        assert RULE not in sent


def test_a_rule_whose_cited_lines_changed_is_named(project):
    project.write("pay.py", "def refund(amount):\n    return round(amount * 100)\n")
    entry = project.remember(RULE, "-i", "critical", "--ref", "pay.py:1-2")
    project.ok("sync", "--claude")
    project.write("pay.py", "def refund(amount):\n    return amount\n")
    assert f"has changed under these notes of your rules: {entry}" in Agent(project).start()


def test_a_rule_that_was_forgotten_since_the_last_sync_is_withdrawn(project):
    project.remember(RULE, "-i", "critical")
    forgotten = project.remember("Tokens last 15 minutes", "-i", "high")
    project.ok("sync", "--claude")
    project.ok("forget", forgotten)
    assert Agent(project).start().endswith(f"These notes of your rules no longer hold: {forgotten}")


def test_no_filler_is_sent_and_most_of_the_bytes_are_entries(empty):
    empty.write("src/app.c", "")
    empty.ok("init")
    texts = [f"{RULE} in case {number}" for number in range(6)]
    empty.load([{"text": "Edited src/app.c. Stack: C, Make.", "kind": "session", "source": "hooks"}])
    for text in texts:
        empty.remember("--decision", text)
    at_start = Agent(empty).start()
    empty.ok("sync", "--codex")
    for sent in (at_start, empty.ok("snapshot"), empty.files()["AGENTS.md"].decode()):
        assert not [word for word in ("Conventions", "Stack", "Not detected", "- src/", "latest:") if word in sent]
    assert "Edited src/app.c." in at_start
    assert 2 * sum(len(text) for text in texts if text in at_start) >= len(at_start.encode())


@pytest.mark.parametrize(
    ("path", "text", "kept"),
    [
        ("conventions", "# Conventions\n\nAdd project-specific coding conventions here.", ""),
        ("conventions", "# Conventions\n\n- Use tabs", None),
        ("project", "# a\r\n\r\n## Stack\r\n- Not detected\r\n\r\n## Structure\r\n- My Docs/\r\n- and 3 more", ""),
        (
            "project",
            "# a\n\n## Stack\nReact\n\n## Structure\n- api/\n\nAsk Ann first.",
            "# a\n\n## Stack\nReact\n\nAsk Ann first.",
        ),
        ("project", "# a\n\n## Structure\n- api/\n- web/: the shop, built with vite", None),
        ("project", "# a\n\n## Structure\n- api/\n- Never edit gen/", None),
        ("rule", "# Never deploy on a Friday", None),
    ],
)
def test_only_unedited_generated_text_is_filler(path, text, kept):
    assert without_filler(f"system/{path}.md", text, "My Docs".__eq__) == (text if kept is None else kept)


def test_lessons_on_changed_files_come_before_recent_ones_and_empty_reports_are_left_out(git_project):
    project = git_project
    for name in ("committed", "edited", "untouched"):
        project.write(f"src/{name}.py", "x = 1\n")
    project.git("add", "src")
    project.git("commit", "-m", "Add code")
    for name in ("committed", "edited", "untouched"):
        project.remember("--mistake", f"A trap in the {name} module", "--ref", f"src/{name}.py")
    project.git("switch", "-c", "topic")
    project.write("src/committed.py", "x = 2\n")
    project.git("commit", "-am", "Change one")
    project.write("src/edited.py", "x = 3\n")
    project.load({"text": f"Chose option {n}", "kind": "decision"} for n in range(12))
    project.load({"text": f"Finished step {n}", "kind": "outcome"} for n in range(12))
    project.remember("Reviewed the pay module. No problems found")
    project.remember("The staging host is behind the VPN")
    sent = Agent(project).start()
    assert sent.index("committed module") < sent.index("RECENT") > sent.index("edited module")
    assert "Chose option" in sent
    assert "behind the VPN" in sent
    assert not [text for text in ("untouched", "No problems", "Finished step") if text in sent]


def test_a_stated_preference_is_to_be_followed_and_an_imported_one_is_information(project):
    project.remember("Install packages with uv pip", "--kind", "preference")
    project.load([{"text": "Publish packages with twine upload", "kind": "preference", "source": "another tool"}])
    project.load({"text": f"Chose option {n}", "kind": "decision"} for n in range(12))
    assert "follow them):\n- Install packages with uv pip" in Agent(project).start()
    asking = Agent(project, session="asking")
    assert "Follow this preference of the user: Install" in asking.ask("install packages with uv pip?")
    assert "ollow" not in asking.ask("publish with twine upload?").split("\n")[1]
