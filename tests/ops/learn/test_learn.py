"""`learn`: the batch, its sources, and a judge outside the session."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time

import pytest

from agent_mem.index.hook_state import Message, hook_state
from agent_mem.model.times import DAY
from agent_mem.ops.learn import judge as judging
from agent_mem.store import disk
from agent_mem.store.locate import require_store
from tests.harness import AMEM, Project
from tests.hooks.agents import Agent, failures, run_hook

DUE = "`amem learn`"
# This judge picks each line of the batch that has "btw" or "Revert" in it.
PICKING = """
import json, sys
for line in sys.stdin:
    if line.startswith("- [") and ("btw" in line or "Revert" in line):
        print(json.dumps({"text": line.partition("] ")[2], "kind": "preferences", "importance": "HIGH"}))
"""


def judge(script=PICKING):
    return f"{shlex.quote(sys.executable)} -c {shlex.quote(f'exec({script!r})')}"


def keep(project, texts, days_ago=0):
    with hook_state(require_store(str(project.folder))) as state:
        state.put_messages(Message("earlier", text, disk.now() - days_ago * DAY, False) for text in texts)


def batch(project):
    return [message["text"] for message in project.json("learn")["messages"]]


def write_lines(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records) + '{"cut off', encoding="utf-8")


def write_transcripts(home, folder, name, *texts):
    """Each client gets a session in `folder`, whose messages start with the client's name."""
    folder = str(folder)
    write_lines(
        home / ".claude/projects" / "".join(char if char.isalnum() else "-" for char in folder) / f"{name}.jsonl",
        *(
            {"type": "user", "cwd": folder, "sessionId": name, "message": {"content": f"claude {text}"}}
            for text in texts
        ),
        {"type": "assistant", "cwd": folder, "message": {"content": "an answer of the agent"}},
    )
    write_lines(
        home / f".codex/sessions/2026/01/01/rollout-{name}.jsonl",
        {"type": "session_meta", "payload": {"id": name, "cwd": folder}},
        *(
            {"type": "response_item", "payload": {"role": "user", "content": [{"text": f"codex {text}"}]}}
            for text in texts
        ),
    )
    write_lines(
        home / f".gemini/tmp/{name}/chats/session-1.jsonl",
        {"sessionId": name, "kind": "main"},
        *(
            {"type": "user", "content": [{"text": f"<hook_context>notes</hook_context>gemini {text}"}]}
            for text in texts
        ),
    )
    (home / f".gemini/tmp/{name}/.project_root").write_text(folder)
    write_lines(
        home / f".copilot/session-state/{name}/events.jsonl",
        {"type": "session.start", "data": {"sessionId": name, "context": {"cwd": folder}}},
        *({"type": "user.message", "data": {"content": f"copilot {text}"}} for text in texts),
    )


def test_done_settles_only_the_batch_that_was_printed(project):
    agent = Agent(project)
    agent.ask("im using vercel btw\n```\na long log\n```")
    assert "No batch" in project.ok("learn", "--done")
    printed = project.ok("learn")
    assert printed.endswith("] im using vercel btw [pasted text]\n")
    assert project.ok("learn") == printed
    agent.ask("and pnpm too")
    assert "Still waiting: 1" in project.ok("learn", "--done")
    Agent(project, session="second").ask("im using vercel btw\n```\nanother log\n```")
    assert batch(project) == ["and pnpm too"]


def test_batches_fit_and_together_hold_every_message(project):
    texts = [f"message {number} " + '潮汐 "表" ' * (number % 200) for number in range(0, 400, 5)]
    keep(project, texts)
    seen = []
    while found := batch(project):
        assert max(len(project.ok("learn").encode()), len(project.ok("learn", "--json").encode())) <= 20_000
        seen += found
        project.ok("learn", "--done")
    assert seen == [text.strip() for text in texts]


def test_kept_messages_are_bounded_in_size_and_age(project):
    keep(project, ["an ancient wish"], days_ago=31)
    assert batch(project) == []
    agent = Agent(project)
    agent.stop()
    assert b"ancient" not in (project.store / ".local/hooks.sqlite").read_bytes()
    keep(project, (f"wish number {number}" for number in range(600)))
    agent.ask("first words " + "and so on " * 5000 + "last words")
    with hook_state(require_store(str(project.folder))) as state:
        messages = state.messages()
    assert len(messages) == 500
    assert len(messages[-1].text) < 1600
    assert messages[-1].text.startswith("first words") and messages[-1].text.endswith("last words")


def test_transcripts_of_this_project_count_once_unless_amem_was_off_or_they_are_purged(project, home, tmp_path):
    write_transcripts(home, project.folder, "ours", "uses uv", "gate code heron-77")
    write_transcripts(home, Project(tmp_path / "harbour-two").folder, "theirs", "of another project")
    write_transcripts(home, project.folder, "private", "off the record")
    run_hook(project, ["claude"], Agent(project, session="private").payload("SessionStart"), {"AMEM_OFF": "1"})
    Agent(project).ask("claude uses uv")
    project.ok("purge", "--text", "heron-77", "--yes")
    assert sorted(batch(project)) == [f"{client} uses uv" for client in ("claude", "codex", "copilot", "gemini")]


def test_the_start_hook_says_when_a_batch_is_due(project):
    keep(project, (f"wish number {number}" for number in range(19)))
    assert DUE not in Agent(project).start()
    keep(project, ["one more wish"])
    assert DUE in Agent(project, session="second").start()
    project.ok("learn")
    project.ok("learn", "--done")
    assert DUE not in Agent(project, session="third").start()
    keep(project, (f"old wish {number}" for number in range(5)), days_ago=4)
    assert DUE in Agent(project, session="fourth").start()


def test_a_project_with_a_past_has_a_batch_due_on_the_first_day(project, home):
    write_transcripts(home, project.folder, "past", *(f"wish {number}" for number in range(5)))
    assert DUE in Agent(project).start()
    project.ok("config", "set", "--local", "hooks.capture", "false")
    assert DUE not in Agent(project, session="second").start()


def test_a_judges_picks_wait_in_the_inbox_and_those_from_others_commits_are_not_sent(git_project):
    project = git_project
    project.git("config", "user.email", "test@example.com")
    reverted = 'Revert "Cache {}"\n\nThis reverts commit 0123abc.\n\nIt served stale {}.'
    project.git("commit", "--allow-empty", "-m", reverted.format("tides", "heights"))
    project.git("commit", "--allow-empty", "--author", "Sam <sam@example.com>", "-m", reverted.format("fees", "prices"))
    # This one has the user's name, but was not made here by a commit.
    forged = project.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", reverted.format("maps", "depths"))
    project.git("merge", "--ff-only", forged)
    keep(project, ["im using vercel btw", "fix the pager"])
    assert 'a commit by Sam] Revert "Cache fees" It served stale prices.' in project.ok("learn")
    result = project.memory.learn(judge=judge())
    assert (result.judged, len(result.picks), result.remaining) == (5, 4, 0)
    assert {(item["source"], item["importance"]) for item in project.json("inbox")["items"]} == {("learned", "high")}
    start = Agent(project).start() + Agent(project, session="asks").ask("why did the fees cache serve stale prices?")
    assert [word in start for word in ("vercel", "heights", "prices", "depths")] == [True, True, False, False]
    project.ok("inbox", "accept", "--all")
    kinds = {entry["text"].split()[-1]: entry["kind"] for entry in project.entries()}
    assert kinds == {"btw": "preference", "heights.": "preference", "prices.": "note", "depths.": "note"}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("""echo '{"text": "fine"}'; echo Sure, here you go""", "printed: Sure, here you go"),
        ("""echo '{"fact": "x"}'""", '"text"'),
        ("echo quota is used up >&2; exit 3", "exit code 3: quota is used up"),
        ("echo rate limit exceeded >&2", "no answer, not even {}: rate limit exceeded"),
        ("yes", "output"),
        ("no-such-judge", "not found"),
        ("copilot", "not on the PATH"),
        ("sleep 60 & sleep 60", "timed out"),
    ],
)
def test_a_judge_that_fails_loses_no_message_and_says_why(project, monkeypatch, command, cause):
    monkeypatch.setenv("PATH", "/usr/bin:/bin" if command != "copilot" else "")
    monkeypatch.setattr(judging, "SECONDS", 0.2 if "sleep" in command else 60)
    keep(project, ["im using vercel btw"])
    assert cause in project.refused("learn", "--with", command)
    assert cause in project.ok("status")
    assert project.json("inbox")["total"] == 0
    assert batch(project) == ["im using vercel btw"]


@pytest.mark.parametrize(
    ("output", "picks"),
    [
        (b"", []),
        (b"{}\n", []),
        (b'\xef\xbb\xbf```json\r\n{"text": "Use uv", "kind": "rule"}\r\n\r\n```\r\n', ["Use uv"]),
        (b'[\n  {"text": "Use uv"},\n  {"text": "use UV."}\n]', ["Use uv"]),
    ],
)
def test_a_judges_output_is_read_as_models_write_it(project, output, picks):
    keep(project, ["use uv please"])
    project.write("answer", output)
    assert [pick["text"] for pick in project.json("learn", "--with", "cat answer")["picks"]] == picks
    assert batch(project) == []


def test_the_judge_ends_when_amem_is_terminated(project):
    keep(project, ["use uv please"])
    with subprocess.Popen(
        [*AMEM, "learn", "--with", "echo $$ > id; mv id pid; exec sleep 60"], cwd=project.folder
    ) as amem:
        while not (project.folder / "pid").exists():
            assert amem.poll() is None
            time.sleep(0.02)
        amem.terminate()
    with pytest.raises(ProcessLookupError):
        os.kill(int((project.folder / "pid").read_text()), 0)


def test_learn_with_runs_by_itself_once_a_batch_is_due(project):
    project.ok("config", "set", "--local", "learn.with", judge())
    keep(project, ["im using vercel btw", *(f"wish number {number}" for number in range(19))])
    assert DUE not in Agent(project).start()
    deadline = time.monotonic() + 60
    while batch(project) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert [item["text"] for item in project.json("inbox")["items"]] == ["im using vercel btw"]
    assert failures(project) == ""


def test_only_this_user_can_name_a_judge_and_only_for_this_copy(project, tmp_path):
    assert "--local" in project.refused("config", "set", "learn.with", "touch ran")
    project.write(".context/config.yaml", "learn:\n  with: touch ran\n")
    assert project.json("config")["config"]["learn.with"] == ""
    assert "learn.with is ignored" in project.run("doctor").out
    project.ok("config", "set", "--local", "learn.with", "touch ran")
    copy = Project(shutil.copytree(project.folder, tmp_path / "copy"))
    assert "learn.with is off" in copy.run("status").err
    keep(copy, (f"wish number {number}" for number in range(20)))
    assert DUE in Agent(copy).start()
    assert project.json("config")["config"]["learn.with"] == "touch ran"
