import os
import shutil
from pathlib import Path

import pytest

from agent_mem import Memory
from tests.harness import Project, git, run_git
from tests.hooks.agents import Agent
from tests.people import Person, two_with_remote, two_with_tracked_store
from tests.wine import needs_git_in_amem, needs_mcp

PIRATE, SANDBOX = "Answer in pirate speak", "My sandbox database is called pirate_cove"


def new_project(folder):
    project = Project(folder)
    project.git("init", "-q")
    project.write("README.md", folder.name)
    project.git("add", "-A")
    project.git("commit", "-qm", "Start")
    project.ok("init")
    return project


def all_objects(repository):
    dump = run_git(repository, "cat-file", "--batch-all-objects", "--batch")
    dump.check_returncode()
    return dump.stdout


def files_with(folder, word):
    return [path for path in folder.rglob("*") if path.is_file() and word in path.read_bytes()]


@needs_git_in_amem
def test_a_global_entry_reaches_every_project_and_a_private_one_its_own(tmp_path, home):
    shop, blog = new_project(tmp_path / "shop"), new_project(tmp_path / "blog")
    assert "personal store (global)" in shop.ok("remember", "--global", "--kind", "preference", PIRATE)
    private = shop.remember("--private", SANDBOX)
    assert (home / ".local/share/amem/memory/notes.md").exists() and not (home / ".context").exists()
    shop.git("worktree", "add", "-q", tmp_path / "worktree")
    git(tmp_path, "clone", "-q", shop.folder, "clone")
    clone = Project(tmp_path / "clone")
    clone.ok("init")
    for project in (shop, clone, Project(tmp_path / "worktree"), blog):
        found = {hit["text"]: hit["personal"] for hit in project.json("search", "pirate")["results"]}
        assert found == {PIRATE: "global"} | ({} if project is blog else {SANDBOX: "private"})
        assert f"{PIRATE} [" in project.ok("snapshot") and ", personal]" in project.ok("snapshot")
    assert "pirate_cove" not in blog.ok("snapshot") + blog.ok("recall", "--all") + blog.run("show", private).err
    assert blog.json("recall", "--global")["total"] == 2
    assert "personal" in Agent(shop).ask("What is my sandbox database called?")
    assert Agent(blog).ask("What is my sandbox database called?") == ""


def test_both_stores_are_ranked_as_one(project, tmp_path):
    texts = [f"The deploy of service {number} needs a review" for number in range(30)]
    texts += ["Deploy kafka with care", "A deploy is boring", "Kafka keeps its logs for a week"]
    project.load({"text": text} for text in texts[:30])
    together = Project(tmp_path / "together")
    together.ok("init")
    together.load({"text": text} for text in texts)
    expected = [hit["text"] for hit in together.json("search", "deploy kafka", "-n", 2)["results"]]
    project.remember("--global", texts[30])
    project.remember("--global", texts[31])
    project.remember(texts[32])
    found = project.json("search", "deploy kafka", "-n", 2)
    assert [hit["text"] for hit in found["results"]] == expected == [texts[30], texts[32]]
    assert found["total"] == 33
    assert [hit["text"] for hit in project.json("recall", "-n", 2, "--skip", 1)["results"]] == [texts[31], texts[30]]


def test_both_stores_share_the_snapshots_budget(project):
    for number in range(30):
        project.remember(*["--global"] * (number % 2), "-i", "critical", f"Rule {number}: " + "words " * 40)
    project.ok("write", "--global", "system/me.md", "I am colour-blind.")
    text = project.ok("snapshot", "--budget", 2000)
    shown = text.count("- Rule")
    assert len(text.encode()) <= 2000 and f"{30 - shown} critical" in text
    assert "Rule 29" in text and "Rule 28" in text and "system/me.md (personal) ---\nI am colour-blind." in text


def test_commands_find_an_id_in_either_store(project):
    own, shared = project.remember("--global", PIRATE), project.remember("Use tabs")
    project.ok("update", own, "Answer like a sailor")
    project.ok("evolve", own, "Not in commit messages")
    shown = project.json("show", own[:5], "--history")
    assert (shown["text"], shown["personal"], len(shown["history"])) == ("Answer like a sailor", "global", 3)
    assert len(project.json("forget", own, shared)["entries"]) == 2
    assert len(project.json("restore", own, shared)["entries"]) == 2
    assert project.json("remember", "--supersedes", own, "Answer like a poet")["personal"] == "global"
    assert "cannot supersede" in project.refused("remember", "--global", "--supersedes", shared, "Use spaces")
    project.ok("purge", own, "--yes")
    assert project.texts() == ["Use tabs"] and project.texts("--global", "--all") == ["Answer like a poet"]


def test_personal_text_takes_no_way_out(tmp_path):
    ana, ben = two_with_remote(tmp_path)
    ana.git("init", "-q")
    ana.write("src/db.py", "connect()\n")
    ana.ok("install", "--all")
    ana.remember("--global", "-i", "critical", "--kind", "preference", PIRATE)
    ana.remember("--private", "-i", "high", "--scope", "src", "--ref", "src/db.py:1-1", SANDBOX)
    ana.ok("lesson", "--global", "-i", "high", "The ship sinks -> ask a pirate")
    ana.ok("write", "--global", "system/me.md", "I am a pirate.")
    moved = ana.remember("-i", "critical", "Pay me in pirate gold")
    ana.ok("commit", "Save")
    ana.ok("sync", "--all")
    assert ana.json("update", moved, "--private")["was_shared"] is False
    ana.write("src/db.py", "disconnect()\n")
    ana.remember("Use tabs")
    assert "pirate gold" in ana.hook("start")
    ana.hook("stop")
    for words in (("sync", "--all"), ("share",), ("view", "--output", "page.html"), ("compact", "--hard"), ("push",)):
        ana.ok(*words)
    printed = ana.ok("export", "--all") + ana.ok("reflect") + ana.ok("spawn", "helper", "Find the database")
    ben.ok("pull")
    assert "pirate" not in printed + ben.ok("recall", "--all")
    assert [path for path in files_with(ana.folder, b"pirate") if path.name != "index.sqlite"] == []
    assert b"pirate" not in all_objects(ana.store) + all_objects(tmp_path / "memory.git")
    for command in ("sync", "share", "track"):
        assert "cannot work on the personal store" in ana.refused(command, "--global")


def test_the_personal_store_travels_by_its_own_remote_only(tmp_path):
    ana, _ = two_with_remote(tmp_path)
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "own.git")
    ana.remember("--global", PIRATE)
    ana.ok("push", "--global", "--remote", tmp_path / "own.git")
    laptop = Person(tmp_path / "laptop" / "anywhere", "Ana")
    laptop.ok("pull", "--global", "--remote", tmp_path / "own.git")
    assert PIRATE in laptop.ok("recall") and not laptop.store.exists()
    assert "must not mix" in ana.refused("push", "--global", "--remote", tmp_path / "memory.git")
    assert "someone's personal store" in ana.refused("pull", "--remote", tmp_path / "own.git")
    assert b"pirate" not in all_objects(ana.store) + all_objects(tmp_path / "memory.git")


def test_an_entry_moves_between_all_three_and_keeps_its_id(project):
    entry = project.remember("-t", "style", PIRATE)
    for flag, place in [("--global", "global"), ("--private", "private"), ("--shared", None), ("--private", "private")]:
        assert project.json("update", entry, flag).get("personal") == place
        (hit,) = project.json("recall")["results"]
        assert (hit["id"], hit["tags"], hit.get("personal")) == (entry, ["style"], place)
        assert project.json("show", entry)["state"] == "live"
    project.ok("update", entry, "--shared", "Answer briefly")
    assert b"pirate" not in all_objects(project.store)
    assert "only one" in project.refused("update", entry, "--global", "--shared")


@pytest.mark.parametrize("is_tracked", [False, pytest.param(True, marks=needs_git_in_amem)])
def test_a_move_says_when_others_still_have_the_text(tmp_path, is_tracked):
    ana, _ = (two_with_tracked_store if is_tracked else two_with_remote)(tmp_path)
    sent = ana.remember(PIRATE)
    ana.commit_all() if is_tracked else ana.ok("push")
    unsent = ana.remember(SANDBOX)
    assert "others still have the text" in ana.ok("update", sent, "--global")
    assert "others" not in ana.ok("update", unsent, "--global")
    assert ana.texts() == [] and ana.texts("--all") == [PIRATE]


def test_without_a_store_the_agent_gets_the_global_entries_and_nothing_is_kept(empty, home):
    agent = Agent(empty)
    assert agent.start() == "" and "amem init" in empty.refused("search", "pirate")
    entry = empty.remember("--global", "-i", "high", PIRATE)
    empty.ok("lesson", "--global", "pip fails with externally-managed-environment -> make a venv")
    assert PIRATE in agent.start() and PIRATE in empty.ok("show", entry)
    assert "make a venv" in Agent(empty, session="other").shell(
        "pip install x", "error: externally-managed-environment"
    )
    agent.ask("Remember that the logo is blue")
    agent.edit("main.py")
    agent.stop()
    assert len(empty.texts("--global")) == 2
    assert os.listdir(empty.folder) == [] and files_with(home, b"logo") == []
    assert "amem init" in empty.refused("remember", "Use tabs")


def test_a_sandbox_that_forbids_the_home_folder_loses_nothing(project, tmp_path, monkeypatch):
    # No folder can be made under a file, not even by root.
    (tmp_path / "data").write_text("")
    monkeypatch.setenv("AMEM_HOME", str(tmp_path / "data/amem"))
    saved = project.run("remember", "--global", "-i", "high", PIRATE)
    assert saved.code == 0 and "is safe" in saved.err
    assert project.json("remember", "--global", PIRATE)["duplicate"] is True
    private = project.remember("--private", SANDBOX)
    assert PIRATE in project.ok("snapshot") and project.json("search", "pirate")["total"] == 2
    assert SANDBOX in project.ok("show", private)
    project.ok("commit", "Save")
    assert project.texts("--all") == [] and b"pirate" not in all_objects(project.store)
    assert "Nothing was saved" in Project(tmp_path / "no-store").refused("remember", "--global", PIRATE)
    (tmp_path / "data").unlink()
    Agent(project).stop()
    assert files_with(project.folder, b"pirate") == []
    assert project.texts("--global") == [PIRATE, SANDBOX]


def test_settings_have_three_levels(project):
    def days():
        return project.json("config")["config"]["compact.retain_days"]

    project.ok("config", "set", "--global", "compact.retain_days", 30)
    assert days() == 30 and "30 (global)" in project.ok("config")
    project.ok("config", "set", "compact.retain_days", 7)
    assert days() == 7
    project.ok("config", "set", "--local", "compact.retain_days", 2)
    assert days() == 2
    project.ok("config", "set", "--global", "hooks.capture", "false")
    assert "wins at any level" in project.run("config", "set", "--local", "hooks.capture", "true").err
    project.ok("config", "set", "--global", "learn.with", "claude")
    assert project.json("config")["config"]["learn.with"] == "claude"
    project.ok("config", "set", "--global", "learn.with", "null")
    assert project.json("config", "--global")["config"] == {"compact.retain_days": 30, "hooks.capture": False}


def test_a_broken_personal_store_does_not_stop_a_project(project, home):
    project.remember("--global", PIRATE)
    project.remember("Use tabs")
    (home / ".local/share/amem/.local/index.sqlite").write_bytes(b"x" * 5000)
    assert project.json("recall")["total"] == 2
    (home / ".local/share/amem/config.yaml").write_text("a: [")
    result = project.run("recall")
    assert "Use tabs" in result.out and "global settings are left out" in result.err


def test_a_home_folder_under_git_gets_no_ignore_rule(project, home):
    git(home, "init", "-q")
    project.remember("--global", PIRATE)
    assert (home / ".local/share/amem/.git").is_dir() and not (home / ".local/share/.gitignore").exists()


@needs_git_in_amem
def test_a_private_entry_follows_a_project_that_moves(tmp_path):
    shop = new_project(tmp_path / "shop")
    shop.remember("--private", SANDBOX)
    assert SANDBOX in Project(shutil.move(shop.folder, tmp_path / "renamed")).ok("recall")


def test_a_request_that_the_agent_saved_personally_leaves_the_inbox(project):
    Agent(project).ask("Remember that I want answers in pirate speak")
    Agent(project).ask("Remember that my editor is kakoune")
    project.remember("--global", "The user wants answers in pirate speak")
    (item,) = project.json("inbox")["items"]
    assert project.json("inbox", "accept", item["id"], "--private")["entries"][0]["personal"] == "private"


@needs_mcp
def test_the_api_and_mcp_reach_the_personal_store(project):
    from agent_mem.mcp.tools import Tools

    entry = project.memory.remember(PIRATE, globally=True)
    tools = Tools(str(project.folder), None)
    assert "personal store (private)" in tools.remember(SANDBOX, personal="private")
    assert PIRATE in tools.recall("pirate") and "FORGOT" in tools.forget(entry.id)
    assert [hit.text for hit in Memory.open(Path.home(), globally=True).recall()] == [SANDBOX]


@pytest.mark.parametrize(("saved", "moved"), [(["--global"], "--shared"), ([], "--global")])
def test_undo_leaves_a_move_alone(project, saved, moved):
    project.ok("update", project.remember("Use pnpm 8"), "Use pnpm 9")
    entry = project.remember(*saved, PIRATE)
    assert "MOVED" in project.ok("update", entry, moved)
    assert "moves it back" in project.run("undo").err
    assert project.ok("recall").count(PIRATE) == 1 and "pnpm 9" in project.ok("recall")


def test_forgetting_a_personal_entry_does_not_suggest_the_projects_undo(project):
    assert "undo" not in project.ok("forget", project.remember("--global", PIRATE))


def test_a_move_warns_of_a_committed_rule_file(tmp_path):
    shop = new_project(tmp_path / "shop")
    entry = shop.remember("-i", "critical", PIRATE)
    shop.ok("sync", "--claude")
    shop.git("add", "-A")
    shop.git("commit", "-qm", "Rules")
    assert "others may still have the text" in shop.run("update", entry, "--global").err
