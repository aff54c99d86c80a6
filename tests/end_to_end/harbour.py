"""A project whose entries each reach the model in one way, and sessions in it that `Agent.run` does not offer."""

import json

from tests.end_to_end.agents import Claude, Codex, Copilot, Gemini

FOUR_AGENTS = (Claude, Codex, Gemini, Copilot)
IN_SNAPSHOT = "Pontoon 29 was painted"
FOR_QUESTION = "Invoice rounding uses bankers rounding for harbour dues"
FOR_FILE = "Heights are in metres above chart datum"
QUESTION = "How does invoice rounding work for harbour dues?"
REQUEST = "never use mock.patch, remember that"
REMINDER = "asks you to remember"
USAGE = "This project keeps long-term memory in"
REMEMBER_COMMAND = "Save the fact below in project memory"
# `prepare` writes these, and `install --global` adds to them.
_HOME_SETTINGS = (".codex/config.toml", ".gemini/settings.json")


def fill(agent):
    project = agent.project
    project.write("tides.py", "DATUM = 0\n")
    project.remember(FOR_QUESTION)
    project.remember(FOR_FILE, "--ref", "tides.py")
    # These push the first two out of the snapshot.
    project.load({"text": f"Pontoon {number} was painted", "kind": "decision"} for number in range(30))
    # A file with uncommitted changes would bring its entry into the snapshot.
    project.git("add", "tides.py")
    project.git("commit", "-m", "Add the datum")
    # The agent's own settings come first, as they do for a user.
    agent.prepare("")


def run(agent, prompt, *calls, flags=()):
    """One run with any number of requests. A call of None makes the model answer. No prompt means only the flags."""
    settings = {path: path.read_bytes() for name in _HOME_SETTINGS if (path := agent.home / name).exists()}
    arguments, variables = agent.prepare(prompt)
    for path, content in settings.items():
        path.write_bytes(content)
    command = [str(agent.program), *(arguments if prompt else ()), *flags]
    return agent._beside_model(command, variables, list(calls), "That is done.")


def claudes_servers(claude):
    """Returns Claude Code's report on its MCP servers. It starts them only in a folder that the user has trusted."""
    path = claude.home / ".claude.json"
    trusted = {str(claude.project.folder): {"hasTrustDialogAccepted": True}}
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"projects": trusted}))
    return run(claude, "", flags=("mcp", "list")).output


def counts(request, *texts):
    return [json.dumps(request, ensure_ascii=False).count(text) for text in texts]


def assert_each_thing_happens_once(agent):
    """Runs a turn in which each hook has something to send or to keep."""
    project = agent.project
    session = run(agent, f"{QUESTION} And {REQUEST}", agent.read("tides.py"), agent.create("berths.py", "BERTHS = 40"))
    seen = counts(session.requests[-1], USAGE, IN_SNAPSHOT, FOR_QUESTION, FOR_FILE, REMINDER)
    assert seen == [1] * 5, seen
    (summary,) = (entry for entry in project.entries() if entry["kind"] == "session")
    assert "berths.py" in summary["text"]
    assert [REQUEST in item["text"] for item in project.json("inbox")["items"]] == [True]
    assert not (project.store / ".local/hook-errors.log").exists()
    return session
