from tests.hooks.agents import Agent
from tests.people import two_with_tracked_store


def open_pull_request(person, branch, subject):
    person.git("checkout", "-qb", branch)
    entry = person.remember("--decision", f"Chose {subject}")
    person.ok("update", entry, "-t", "db")
    person.ok("forget", person.remember(f"Tried {subject}"))
    person.ok("handoff", subject, "Next: tests")
    person.ok("session", "end", f"Worked on {subject}")
    person.commit_all()
    person.git("push", "-q", "origin", f"HEAD:refs/heads/{person.name}")
    return entry


def test_two_pull_requests_merge_with_no_driver_and_compact_folds_their_files(tmp_path):
    ana, ben = two_with_tracked_store(tmp_path, "--by-branch")
    entry = open_pull_request(ana, "Fix/Why", "postgres")
    open_pull_request(ben, "Fix/Why", "kafka")
    assert ben.git("config", "merge.amem.driver", check=False) == ""
    ben.git("checkout", "-q", "main")
    ben.git("fetch", "-q")
    for name in ("Ana", "Ben"):
        ben.git("merge", "-q", "--no-ff", "-m", "Merge", f"origin/{name}")
    before = [(one["id"], one["kind"], one["text"], one["state"]) for one in ben.entries("--all")]
    assert len(before) == 8 and len(ben.json("handoff")["handoffs"]) == 2
    assert "by-branch/fix-why-" in ben.json("show", entry)["path"]

    assert "FOLDED: 10 files" in ben.ok("compact")
    assert [path for path in ben.files() if "by-branch" in path] == []
    assert sorted(before) == sorted((one["id"], one["kind"], one["text"], one["state"]) for one in ben.entries("--all"))
    assert ben.json("show", entry)["path"] == "memory/decisions.md"
    assert ben.json("remember", "--decision", "Chose tabs")["path"] == "memory/decisions.md"


def test_disabling_ends_the_files_by_branch(tmp_path):
    ana, _ = two_with_tracked_store(tmp_path, "--by-branch")
    assert ana.json("track", "--enable")["by_branch"] is True
    assert "goes with --enable" in ana.refused("track", "--by-branch")
    ana.ok("track", "--disable")
    assert ana.json("track", "--enable")["by_branch"] is False


def test_a_turn_that_leaves_the_code_clean_leaves_the_store_clean(tmp_path):
    ana, _ = two_with_tracked_store(tmp_path)
    agent = Agent(ana)
    agent.shell("pytest", output="3 passed")
    agent.stop()
    assert ana.git("status", "--porcelain") == ""
    ana.write("app.py", "print()\n")
    agent.edit("app.py")
    agent.stop()
    assert "Edited app.py. Tested with `pytest`." in ana.texts()
    ana.commit_all()
    agent.shell("pytest -x", error="1 failed")
    agent.stop()
    assert ana.git("status", "--porcelain") == ""


def test_the_end_of_a_turn_leaves_the_teams_rule_file_to_the_default_branch(tmp_path):
    ana, _ = two_with_tracked_store(tmp_path, "--by-branch")
    ana.ok("sync", "--claude")
    ana.commit_all()
    ana.git("checkout", "-qb", "topic")
    ana.remember("-i", "high", "Chose Postgres")
    Agent(ana).stop()
    ana.commit_all()
    ana.git("checkout", "-q", "main")
    ana.git("merge", "-q", "topic")
    Agent(ana).stop()
    assert ana.git("status", "--porcelain") == "" and "Postgres" not in (ana.folder / "CLAUDE.md").read_text()
    assert "Chose Postgres" in Agent(ana).start()
    ana.remember("Chose tabs")
    Agent(ana).stop()
    assert "Postgres" in (ana.folder / "CLAUDE.md").read_text()
