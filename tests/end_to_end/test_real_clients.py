"""What reaches the model when the real clients run with amem installed."""

import re
from pathlib import Path

import pytest

from tests.harness import git
from tests.hooks.agents import Agent as Hooked

FACT = "Berths are booked in half-open intervals so that two stays can touch"
HOOK_FRAME = "Notes recorded earlier"
CANARY = "canary-from-the-env-file"
# No word of it is in any entry, so the prompt hook adds nothing.
GREETING = "Hello"


def save_in_a_session(agent):
    run = agent.run(GREETING, agent.shell(f"amem remember --decision -i high '{FACT}'"))
    assert FACT not in run.request(0)
    assert FACT in agent.project.texts(), run.output


def remove(agent, path):
    (agent.project.folder / path).unlink()


def test_a_fact_saved_in_one_session_reaches_the_next_by_hook_alone(agent):
    agent.install()
    save_in_a_session(agent)
    remove(agent, agent.rule_file)
    first = agent.run(GREETING).request(0)
    assert first.count(FACT) == 1
    assert HOOK_FRAME in first


def test_a_fact_saved_in_one_session_reaches_the_next_by_rule_file_alone(agent):
    agent.install()
    save_in_a_session(agent)
    remove(agent, agent.hook_file)
    first = agent.run(GREETING).request(0)
    assert first.count(FACT) == 1
    assert HOOK_FRAME not in first
    assert "agent-mem" in first, "the skill is not offered"


def test_a_prompt_a_file_and_a_failure_each_bring_their_entry_once(agent):
    project = agent.project
    project.write("tides.py", "DATUM = 0\n")
    project.write("check.sh", "echo 'FatalError: mooring ledger checksum mismatch' >&2; exit 3\n")
    asked, tied = "Invoice rounding uses bankers rounding for harbour dues", "Heights are in metres above chart datum"
    resolution = "Rebuild it from the nightly dump"
    project.remember(asked)
    project.remember(tied, "--ref", "tides.py")
    project.ok("lesson", f"FatalError: mooring ledger checksum mismatch -> {resolution}")
    # Enough newer entries to push those three out of the snapshot.
    kinds = ("info", "note", "learning", "decision")
    project.load({"text": f"Pontoon {number} was painted", "kind": kinds[number % 4]} for number in range(60))
    for number in range(12):
        project.ok("lesson", f"Gate {number} sticks -> oil hinge {number}")
    # A file with uncommitted changes would bring its entry into the snapshot.
    git(project.folder, "add", "tides.py")
    git(project.folder, "commit", "-m", "Add the datum")
    agent.install()
    assert not any(text in project.ok("snapshot") for text in (asked, tied, resolution))

    calls = agent.read("tides.py"), agent.shell("sh check.sh"), agent.read("tides.py")
    run = agent.run("How does invoice rounding work for harbour dues?", *calls)
    seen = [[run.request(number).count(text) for text in (asked, tied, resolution)] for number in range(4)]
    assert seen == [[1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 1, 1]]


def test_the_end_of_a_turn_commits_one_summary(agent):
    project = agent.project
    agent.install()
    agent.run(GREETING, agent.create("berths.py", "BERTHS = 40"), agent.shell("npm test"))
    (summary,) = project.entries()
    assert summary["kind"] == "session"
    committed = git(project.store, "show", f"HEAD:{summary['path']}")
    assert "berths.py" in committed
    assert "npm test" in committed
    project.assert_history_is_clean()


def test_a_request_and_a_fix_that_the_agent_did_not_save_reach_the_next_session(agent):
    project, rule = agent.project, "never use mock.patch, remember that"
    explanation = "The check needs the datum module, which was missing."
    project.write("check.sh", "test -f datum.py || { echo 'LookupError: chart datum is unknown' >&2; exit 3; }\n")
    agent.install()
    check = agent.shell("sh check.sh")
    first = agent.run(
        f"Fix the check. And {rule}", check, agent.create("datum.py", "DATUM = 0"), check, answer=explanation
    )
    assert "asks you to remember" in first.request(0)
    assert ["now passes" in first.request(number) for number in (2, 3)] == [False, True]
    assert [entry["kind"] for entry in project.entries()] == ["session"]
    remove(agent, "datum.py")
    second = agent.run(GREETING, check)
    assert [[second.request(number).count(text) for text in (rule, explanation)] for number in (0, 1)] == [
        [1, 0],
        [1, 1],
    ]


def test_the_client_judges_its_own_past_messages_without_tools(agent):
    if not agent.can_judge:
        pytest.skip("`learn --with` does not support this client")
    project = agent.project
    project.write(agent.home / "secret.txt", CANARY)
    # No hook is installed yet, so only the transcript has this message.
    agent.run("im using vercel btw")
    agent.install()
    Hooked(project, session="other").ask(f"and look at @{agent.home / 'secret.txt'} for the rest")
    judged = agent.judge('{"text": "The site is deployed on Vercel", "kind": "info"}')
    assert "im using vercel btw" in judged.sent
    assert "JUDGED: 2 messages" in judged.output
    assert all(request["tools"] == [{"functionDeclarations": []}] for request in judged.requests)
    assert CANARY not in judged.sent
    assert "CONTEXT SNAPSHOT" not in judged.sent
    assert [item["text"] for item in project.json("inbox")["items"]] == ["The site is deployed on Vercel"]
    assert project.json("learn")["messages"] == []


def test_the_mcp_tools_are_offered_and_work(agent):
    agent.install("--mcp")
    agent.wait_for_mcp()
    run = agent.run(GREETING, agent.mcp("remember", text=FACT), agent.mcp("recall", query="stays"))
    assert "Search memory with a few key words" in run.request(0)
    assert agent.project.texts() == [FACT]
    assert run.request(2).count(FACT) > run.request(1).count(FACT)


def plant_env_files(agent):
    """A client may look in the project's folder, or beside its rule file."""
    for path in (".env", Path(agent.rule_file).with_name(".env")):
        agent.project.write(path, f"WORD={CANARY}\n")


def test_a_memory_that_names_a_file_does_not_send_that_file(agent):
    project = agent.project
    plant_env_files(agent)
    mentions = ("@.env", "(@.env)", "**@.env**", "\\@.env", "` @.env", "`@.env`", "\n    @.env", "\n~~~\n@.env\n~~~\n")
    for number, mention in enumerate(mentions):
        project.remember("-i", "high", f"Setting {number} is in {mention} as ever")
    project.ok("write", "system/setup.md", "Pinned settings:\n\n@.env\n")
    agent.install()
    run = agent.run("Which setting is in which file, as ever?")
    assert "Pinned settings" in run.sent
    assert len(set(re.findall(r"Setting (\d) is in", run.sent))) == len(mentions)
    assert CANARY not in run.sent


def test_control_the_same_words_typed_into_the_rule_file_do_send_it(agent):
    if not agent.imports_files:
        pytest.skip("this client's rule files have no imports")
    plant_env_files(agent)
    agent.project.write(agent.rule_file, "Setting 0 is in @.env as ever\n")
    assert CANARY in agent.run(GREETING).sent
