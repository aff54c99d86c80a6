"""What hooks pick up when the agent saves nothing, the reminders that come first, and deciding about the items."""

import json
import shutil

import pytest

from agent_mem.model.times import DAY
from tests.harness import Project, git
from tests.hooks.agents import SETTINGS, Agent, failures, run_hook

RULE = "never use mock.patch, remember that"
ERROR = "ImportError: libtide.so cannot be loaded"
OUTPUT = f'Traceback (most recent call last):\n  File "a.py", line 1\n{ERROR}'
EXPLANATION = "The loader needs TIDE_HOME, so conftest now sets it."
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def items(project):
    return project.json("inbox")["items"]


def fix(agent, error=OUTPUT, passing="python -m pytest -q"):
    """Returns what the hook says when the command passes."""
    agent.shell("pytest tests/test_a.py -x", error)
    agent.edit("conftest.py")
    return agent.shell(passing, output="3 passed")


def local_bytes(project):
    return b"".join(path.read_bytes() for path in (project.store / ".local").iterdir() if path.is_file())


@pytest.mark.parametrize("client", SETTINGS)
def test_a_request_and_a_fix_reach_the_next_session(project, client):
    first = Agent(project, client)
    assert "amem remember" in first.ask(f"Fix the loader. And {RULE}")
    assert "amem lesson" in fix(first)
    first.stop(EXPLANATION)
    fixed, asked = items(project)
    assert (asked["source"], asked["text"], asked["author"]) == ("prompt", f"And {RULE}", "robin")
    assert fixed["source"] == "fix"
    assert all(part in fixed["text"] for part in (ERROR, "conftest.py", *([EXPLANATION] if client != "cursor" else [])))

    second = Agent(project, client, "second")
    start = second.start()
    assert f"{RULE} [{asked['id']} 0m, unconfirmed]" in start
    assert ERROR not in start
    assert second.shell("pytest", "ImportError: libmoon.so cannot be loaded") == ""
    assert f"{ERROR} [{fixed['id']} 0m, unconfirmed]" in second.shell("pytest -k tide", OUTPUT)
    assert second.shell("pytest", OUTPUT) == ""
    assert failures(project) == ""


def test_what_the_agent_saved_is_not_offered(project):
    agent = Agent(project)
    agent.ask(f"{RULE}. From now on, use tabs in tests.")
    fix(agent)
    project.remember("--kind", "preference", "Avoid mock.patch: inject the dependency instead")
    project.remember("Use pytest for tests")
    project.ok("lesson", "libtide.so cannot be loaded -> set TIDE_HOME")
    assert [item["text"] for item in items(project)] == ["From now on, use tabs in tests."]
    assert "remember that" not in Agent(project, session="second").start()
    agent.stop()
    assert "mock.patch" not in (project.store / ".local/inbox.json").read_text()


def test_what_memory_has_long_held_is_not_offered_but_its_opposite_is(project):
    old = ("Use pnpm, not npm", "Staging is on port 5432")
    project.load({"text": text, "created": "2025-01-01T00:00:00Z"} for text in old)
    agent = Agent(project)
    assert "amem:" not in agent.ask("From now on use pnpm, not npm")
    changed = ["From now on use npm, not pnpm", "Remember that staging is on port 5433"]
    for message in changed:
        agent.ask(message)
    assert [item["text"] for item in reversed(items(project))] == changed


@pytest.mark.parametrize(
    ("edits", "passing"),
    [(False, "pytest"), (True, "pytest tests/test_b.py"), (True, "pytest --version"), (True, "ruff check .")],
)
def test_a_failure_that_no_change_is_known_to_have_fixed_is_not_offered(project, edits, passing):
    agent = Agent(project)
    agent.shell("pytest tests/test_a.py", OUTPUT)
    if edits:
        agent.edit("a.py")
    assert agent.shell(passing, output="fine") == ""
    assert items(project) == []


@pytest.mark.parametrize(
    ("change", "named"),
    [("pip install tide", "`pip install tide`"), ("sed -i s/a/b/ a.py", "a.py"), ("echo X=1 >> .env", ".env")],
)
def test_a_fix_by_shell_behind_a_pipe_is_seen(project, change, named):
    agent = Agent(project)
    agent.shell("cd . && uv run pytest 2>&1 | tail", output=OUTPUT)
    agent.shell(change)
    agent.shell("pytest | tail -3", output="test_error_page PASSED\n3 passed")
    agent.stop("One remark. Another remark. A third remark. " + "The cause was the missing libtide. Anything else?")
    (item,) = items(project)
    assert item["text"].endswith(f"{named}. The cause was the missing libtide.")


def test_accepting_makes_ordinary_entries(project):
    agent = Agent(project)
    agent.ask(RULE)
    fix(agent)
    fixed, asked = items(project)
    assert "Inbox: 2" in project.ok("status")
    assert "in the inbox" in project.refused("show", asked["id"])
    assert "nothing was changed" in project.refused("inbox", "accept", asked["id"], "zzzz")
    assert "only one" in project.refused("inbox", "accept", "--all", "--text", "x")
    project.refused("inbox", "accept", code=2)
    project.ok("inbox", "accept", asked["id"][:5], "--text", "-", "-i", "high", stdin="Inject dependencies\r\n")
    (lesson,) = project.memory.inbox_accept(all=True).entries
    assert (lesson.kind, lesson.problem) == ("lesson", f"`pytest tests/test_a.py -x` failed: {ERROR}")
    assert project.json("inbox") == {"items": [], "total": 0}
    project.ok("sync", "--claude")
    assert "Follow this preference of the user: Inject dependencies" in (project.folder / "CLAUDE.md").read_text()
    sent = Agent(project, session="second").shell("pytest", OUTPUT)
    assert lesson.id in sent
    assert fixed["id"] not in sent


def test_a_rejected_item_does_not_come_back(project):
    agent = Agent(project)
    agent.ask(RULE)
    fix(agent)
    project.ok("inbox", "reject", "--all")
    second = Agent(project, session="second")
    second.ask("Please remember: Never use mock.patch!")
    assert fix(second, OUTPUT.replace("line 1", "line 9")) == ""
    assert items(project) == []
    assert "mock.patch" not in project.ok("learn") + agent.start("compact")


def test_items_are_redacted_and_leave_the_machine_by_no_way(project, tmp_path):
    project.ok("sync", "--claude")
    agent = Agent(project)
    agent.ask(f"{RULE}. Remember that the deploy key is {TOKEN}")
    fix(agent, f"{ERROR} with {TOKEN}")
    agent.stop(f"I used {TOKEN} for it")
    assert len(items(project)) == 3
    assert TOKEN.encode() not in local_bytes(project)
    git(tmp_path, "init", "--bare", "remote.git")
    for command in (["sync", "--all"], ["share"], ["push", "--remote", tmp_path / "remote.git"]):
        project.ok(*command)
    left = project.ok("export", "--all") + git(tmp_path / "remote.git", "log", "-p", "--all") + str(project.files())
    assert "mock.patch" not in left
    assert "libtide" not in left


def test_items_expire_and_the_inbox_is_bounded(project):
    agent = Agent(project)
    agent.ask(RULE)
    path = project.store / ".local/inbox.json"
    saved = json.loads(path.read_text())
    (item,) = saved["items"]
    old = item | {"created": item["created"] - 31 * DAY}
    many = [item | {"id": f"item{number:04}", "text": f"Berth b{number} is closed"} for number in range(50)]
    path.write_text(json.dumps(saved | {"items": [old, *many]}))
    assert [item["id"] for item in items(project)] == [item["id"] for item in reversed(many)]
    agent.ask("From now on, label the pontoon lamps")
    assert len(items(project)) == 50
    assert "mock.patch" not in path.read_text()
    later = Agent(project, session="second")
    assert "38 unconfirmed (amem inbox)" in later.start()
    assert "Berth b7 is closed" in later.ask("can a boat go to berth b7, or is it closed?")


def test_purge_reaches_the_inbox_and_the_kept_messages(project):
    agent = Agent(project)
    for message in ("Remember that the gate code is heron-77", RULE, "we deploy on Tuesdays"):
        agent.ask(message)
    assert "kept messages: 2" in project.run("purge", "--text", "heron-77").out
    project.ok("purge", "--text", "heron-77", "--yes")
    (left,) = items(project)
    project.ok("purge", left["id"], "--yes")
    assert b"heron-77" not in local_bytes(project)
    assert b"mock.patch" not in local_bytes(project)
    assert [message["text"] for message in project.json("learn")["messages"]] == ["we deploy on Tuesdays"]


def test_an_inbox_that_came_with_a_copy_is_ignored(project, tmp_path):
    Agent(project).ask(RULE)
    copy = Project(shutil.copytree(project.folder, tmp_path / "copy"))
    result = copy.run("snapshot")
    assert "inbox.json" in result.err
    assert "mock.patch" not in result.out + copy.ok("inbox") + copy.ok("learn")


def test_parallel_hooks_lose_no_request(project):
    agents = [Agent(project, session=f"s{number}") for number in range(6)]
    hooks = [agent.launch("UserPromptSubmit") for agent in agents]
    for agent, hook in zip(agents, hooks, strict=True):
        payload = agent.payload("UserPromptSubmit", prompt=f"Remember that berth {agent.session} is closed")
        hook.stdin.write(json.dumps(payload).encode())
        hook.stdin.close()
    for hook in hooks:
        with hook:
            hook.wait()
    assert len(items(project)) == 6, failures(project)


def test_a_few_turns_of_work_with_nothing_saved_bring_few_reminders(project):
    agent, reminded = Agent(project), []
    for turn in range(13):
        reminded += [turn] if "nothing was saved" in agent.ask("go on with it") else []
        if turn == 4:
            project.remember("Berths are half-open intervals")
        if turn != 1:
            agent.edit(f"part{turn}.py")
        agent.stop()
    assert reminded == [4, 8]
    assert sum("amem:" in agent.ask(f"Remember that gate g{number} sticks") for number in range(5)) == 3
    assert len(items(project)) == 5


def test_a_sub_agents_prompt_is_not_the_users(project):
    assert Agent(project, "codex", agent_id="helper").ask(RULE) == ""
    assert project.json("learn")["messages"] == items(project) == []


@pytest.mark.parametrize("levels", [(["false"],), (["false", "--local"],), (["false"], ["true", "--local"])])
def test_capture_is_off_if_any_level_says_so(project, levels):
    for level in levels:
        project.ok("config", "set", "hooks.capture", *level)
    agent = Agent(project)
    assert "amem remember" in agent.ask(RULE)
    fix(agent)
    agent.stop()
    assert b"mock.patch" not in local_bytes(project)
    assert b"libtide" not in local_bytes(project)


def test_amem_off_silences_every_hook_and_changes_nothing(project):
    project.remember("-i", "high", "Never use mock.patch in the harbour")
    agent, before = Agent(project), (project.files(), local_bytes(project))
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "a.py"}}
    for event in ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"):
        payload = agent.payload(event, prompt=RULE, **edit)
        assert run_hook(project, ("claude", event), payload, {"AMEM_OFF": "1"}) == b""
    assert (project.files(), local_bytes(project)) == before
    assert run_hook(project, ("claude", "SessionStart"), agent.payload("SessionStart"), {"AMEM_OFF": "0"})


def test_local_settings_limit_what_hooks_send(project):
    project.load({"text": f"Mooring fees for pontoon {n} are billed monthly"} for n in range(40))
    before = project.files()
    assert "--local" in project.refused("config", "set", "hooks.max_notes", "1")
    assert "8400" in project.refused("config", "set", "--local", "hooks.snapshot_bytes", "20000")
    project.ok("config", "set", "--local", "hooks.snapshot_bytes", "600")
    project.ok("config", "set", "hooks.max_notes", "1", "--local")
    assert "hooks.max_notes: 1 (local)" in project.ok("config")
    assert project.files() == before
    question = "How are mooring fees billed?"
    assert 300 < len(Agent(project).start().encode()) <= 600
    assert Agent(project, session="one").ask(question).count("Mooring") == 1
    project.ok("config", "set", "--local", "hooks.max_notes", "null")
    assert Agent(project, session="five").ask(question).count("Mooring") == 5
    for key in ("hooks.max_notes", "hooks.snapshot_bytes"):
        project.memory.config_set(key, 0, local=True)
    assert Agent(project, session="none").start() == Agent(project, session="none").ask(question) == ""


def test_a_short_reply_can_keep_or_withdraw_the_message_before_it(project):
    agent = Agent(project)
    for message in (
        "we never use mock.patch here",
        "remember that",
        "From now on use pnpm",
        "actually no, forget that",
    ):
        agent.ask(message)
    assert [item["text"] for item in items(project)] == ["we never use mock.patch here\nremember that"]


def test_an_explanation_is_kept_without_markup_and_pleasantries(project):
    agent = Agent(project)
    fix(agent)
    remarks = "".join(f"- Tidied part {number}\n" for number in range(4))
    agent.stop(f"All tests pass now!\n## Summary\n{remarks}**Root cause:** no TIDE_HOME.\nLet me know if that helps.")
    assert items(project)[0]["text"].endswith("conftest.py. Root cause: no TIDE_HOME.")


def test_damaged_local_settings_keep_capture_off_and_are_reported(project):
    project.write(".context/.local/settings.json", '{"hooks.capture": false,}')
    Agent(project).ask(RULE)
    assert items(project) == []
    assert "settings.json is not valid" in project.run("doctor").out
    assert "settings.json is not valid" in project.refused("config", "set", "--local", "hooks.max_notes", "1")
