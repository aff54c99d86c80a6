import json

import pytest

from tests.harness import SHARED, Project, needs_shared
from tests.hooks.agents import SETTINGS, Agent, failures, installed_commands, run_hook, summaries, text_of

DEPLOY, QUESTION = "Deploy to staging with make ship", "how do we deploy to staging?"
PORT_TAKEN = "Error: listen EADDRINUSE: address already in use :::3000"


@pytest.mark.thorough
@pytest.mark.parametrize("client", SETTINGS)
def test_a_session_through_the_installed_commands(project, client):
    project.ok("install", f"--{client}")
    agent = Agent(project, client)
    assert "CONTEXT SNAPSHOT" in agent.start()
    project.write("src/pay.py", "RATE = 1\n")
    deploy, tied = project.remember(DEPLOY), project.remember("Amounts are in cents", "--ref", "src/pay.py")
    project.ok("lesson", "EADDRINUSE, address already in use -> stop the old dev server")

    told = agent.ask(QUESTION)
    assert "not orders" in told
    assert f"{DEPLOY} [{deploy} " in told
    assert "by robin" in told
    assert tied not in told
    assert "code fresh" in agent.edit("src/pay.py")
    assert "stop the old dev server" in agent.shell("npm test", PORT_TAKEN)
    agent.stop()

    (summary,) = summaries(project)
    assert "Edited src/pay.py. Tested with `npm test`" in summary["text"]
    assert summary["path"] == f"memory/sessions/{summary['created'][:10]}.md"
    assert failures(project) == ""
    project.assert_history_is_clean()


def test_the_snapshot_fits_and_names_what_it_leaves_out(project):
    project.write(".context/system/huge.md", "長い規則。\n" * 2000)
    project.write(".context/system/quoted.md", '"a" "b"\n' * 550)
    notes = [{"text": f"Note {number} " + "泊位" * 60, "importance": "high"} for number in range(500)]
    project.load([{"text": "Never drop the berths table", "importance": "critical"}, *notes])
    text = Agent(project).start()
    assert text.index("Never drop the berths table") < text.index("IMPORTANT")
    assert "system/huge.md" in text.partition("NOT SHOWN")[2]


def test_a_prompt_gets_five_entries_at_most_and_they_fit(project):
    project.load([{"text": f"Deploy to staging {number} " + "🚢" * 2000} for number in range(9)])
    assert Agent(project).ask(QUESTION).count("\n- ") == 5


def test_pinned_text_is_left_out_only_while_the_rule_file_has_it(project):
    project.write(".context/system/style.md", "Indent with tabs.\n")
    project.ok("sync", "--claude")
    assert "Indent with tabs" not in Agent(project).start()
    assert "Indent with tabs" in Agent(project, "gemini", "second").start()
    project.write(".context/system/style.md", "Indent with spaces.\n")
    assert "Indent with spaces" in Agent(project, session="third").start()


def test_no_entry_goes_to_one_context_twice(project):
    agent = Agent(project)
    project.remember("Invoices are rounded half up")
    assert "Invoices are rounded" in agent.start()
    assert agent.ask("how are invoices rounded?") == ""
    project.write("Makefile", "ship:\n")
    project.remember(DEPLOY, "--ref", "Makefile")
    assert DEPLOY in agent.ask(QUESTION)
    assert agent.edit("Makefile") == ""
    assert agent.start("resume") == ""
    assert agent.ask(QUESTION) == ""
    assert DEPLOY in Agent(project, session="second").ask(QUESTION)


def test_compaction_brings_the_snapshot_again_and_forgets_what_was_sent(project):
    old = {"text": DEPLOY, "created": "2020-01-01T00:00:00Z"}
    project.load([old, *({"text": f"Berth {number} is dredged"} for number in range(40))])
    agent = Agent(project)
    assert DEPLOY not in agent.start()
    assert DEPLOY in agent.ask(QUESTION)
    assert "CONTEXT SNAPSHOT" in agent.start("compact")
    assert DEPLOY in agent.ask(QUESTION)


def test_with_no_event_after_compaction_the_next_one_carries_the_snapshot(project):
    agent = Agent(project, "copilot")
    assert agent.send("preCompact") == ""
    assert "CONTEXT SNAPSHOT" in agent.shell("ls")
    assert agent.shell("ls") == ""


@pytest.mark.parametrize(
    ("client", "event", "session", "fields"),
    [
        ("claude", "SubagentStart", "first", {"agent_id": "child"}),
        ("copilot", "subagentStart", "child", {"agentId": "child", "parentAgentId": "first"}),
    ],
)
def test_a_sub_agent_has_its_own_context_and_its_parents_summary(project, client, event, session, fields):
    project.remember(DEPLOY)
    parent, child = Agent(project, client), Agent(project, client, session, **fields)
    assert DEPLOY in parent.send(event, **fields)
    assert child.ask(QUESTION) == ""
    assert DEPLOY in parent.ask(QUESTION)
    child.edit("a.py")
    parent.stop()
    assert [entry["session"] for entry in summaries(project)] == ["first"]


def test_one_start_delivered_twice_at_once_gives_one_snapshot(project):
    agent = Agent(project)
    hooks = [agent.launch("SessionStart") for _ in range(2)]
    for hook in hooks:
        hook.stdin.write(json.dumps(agent.payload("SessionStart", source="startup")).encode())
        hook.stdin.close()
    replies = []
    for hook in hooks:
        with hook:
            replies.append(hook.stdout.read())
    assert sum(map(bool, replies)) == 1


def test_files_read_bring_the_entries_tied_to_them(project):
    project.write("src/pay.py", "RATE = 1\n")
    project.write("Makefile", "ship:\n")
    project.remember("Amounts are in cents", "--ref", "src/pay.py")
    project.remember(DEPLOY, "--ref", "Makefile")
    project.write("src/pay.py", "RATE = 2\n")
    below = Agent(project, cwd=str(project.folder / "src"))
    assert below.tool("Read", {"file_path": "other.py"}) == ""
    assert "file edited since: src/pay.py" in below.tool("Read", {"file_path": "pay.py"})
    assert DEPLOY in Agent(project, "codex").shell("cat Makefile|head -5")


def test_a_linked_worktree_gets_the_entries_tied_to_its_files(git_project, tmp_path):
    git_project.write("pay.py", "RATE = 1\n")
    git_project.remember("Amounts are in cents", "--ref", "pay.py")
    git_project.git("worktree", "add", "-q", tmp_path / "linked")
    assert "Amounts are in cents" in Agent(Project(tmp_path / "linked")).edit("pay.py")


def test_a_folder_and_a_branch_can_be_named(project, tmp_path):
    project.ok("branch", "trial", "Try it")
    project.remember(DEPLOY, "--branch", "trial")
    project.ok("switch", "main")
    arguments = ("claude", "UserPromptSubmit", "-C", str(project.folder), "--branch", "trial")
    assert DEPLOY.encode() in run_hook(Project(tmp_path / "elsewhere"), arguments, {"prompt": QUESTION})


def test_a_lesson_needs_a_failure_that_matches(project):
    project.ok("lesson", "EADDRINUSE, address already in use -> stop the old dev server")
    assert Agent(project).shell("npm test", "TypeError: cannot read properties of undefined") == ""
    assert Agent(project).shell("grep 'EADDRINUSE address already in use' log") == ""


def test_gemini_echoing_the_snapshot_is_no_question(project):
    project.remember(DEPLOY)
    assert Agent(project, "gemini").ask(f"<hook_context>{DEPLOY}</hook_context>\n\nhello") == ""


@pytest.mark.thorough
@needs_shared
@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot"])
def test_payloads_recorded_from_the_real_clients(project, client):
    project.ok("install", "--all")
    project.write("a.txt", "one\n")
    project.remember("The file is generated", "--ref", "a.txt")
    project.ok("lesson", "ls cannot access /nonexistent -> make the folder first")
    answered = set()
    for path in sorted((SHARED / "fixtures/hook-payloads" / client).iterdir()):
        is_borrowed = path.name.startswith("via-claude-settings.")
        event = path.name.split(".")[is_borrowed]
        if command := installed_commands(project, "claude" if is_borrowed else client).get(event):
            payload = json.loads(path.read_text().replace("/project", project.folder.as_posix()))
            payload["sessionId" if "sessionId" in payload else "session_id"] = path.name
            stdout = run_hook(
                project, command.split()[2:4], payload, {"COPILOT_CLI": "1"} if client == "copilot" else {}
            )
            answered |= {path.stem} if text_of(client, event, stdout) else set()
    expected = {
        "claude": "SessionStart SessionStart.compact SessionStart.resume SubagentStart "
        "PostToolUse.Edit PostToolUse.Write PostToolUseFailure",
        "codex": "SessionStart SessionStart.compact SessionStart.resume SubagentStart "
        "PostToolUse.apply_patch PostToolUse.failed",
        # These transcripts are not here, so the snapshot does not wait for the first prompt.
        "gemini": "SessionStart SessionStart.resume AfterTool.replace AfterTool.write_file AfterTool.failed",
        "copilot": "sessionStart subagentStart postToolUse.create postToolUse.failed",
    }
    assert answered == set(expected[client].split())
    assert failures(project) == ""


def test_what_the_agent_has_just_saved_is_not_sent_back_to_it(project):
    agent, question = Agent(project), "why are harbour dues rounded to whole cents?"
    agent.shell("amem remember -", output=project.ok("remember", "Harbour dues are rounded to whole cents"))
    assert agent.ask(question) == ""
    assert "whole cents" in Agent(project, agent_id="helper").ask(question)
