"""A store in the project's git, and the merge driver under real `git merge` and `git rebase`."""

import os
import shutil
import sys

import pytest

from tests.harness import Project

NOTES = ".context/memory/notes.md"


def save(project):
    project.git("add", "-A")
    project.git("commit", "-qm", "Work", "--allow-empty")


@pytest.fixture
def tracked(git_project):
    git_project.ok("track", "--enable")
    save(git_project)
    return git_project


def diverge(project, on_main, on_side):
    save(project)
    project.git("checkout", "-qb", "side")
    on_side()
    save(project)
    project.git("checkout", "-q", "main")
    on_main()
    save(project)


def edit(project, path, old, new):
    text = project.files()[path].decode()
    assert old in text
    project.write(path, text.replace(old, new))


@pytest.mark.parametrize("rules", [None, b"dist\n", b"dist", b"\xef\xbb\xbfdist\r\n\r\n", b"a\r\nb"])
def test_enabling_gives_gitignore_back_byte_for_byte(empty, rules):
    empty.git("init", "-q")
    if rules:
        empty.write(".gitignore", rules)
    empty.ok("init")
    empty.ok("track", "--enable")
    assert empty.files().get(".gitignore") == rules


def test_it_goes_in_and_out_with_its_history_and_no_commit_to_the_project(git_project):
    project = git_project
    project.remember("Berths are numbered")
    project.ok("commit", "First finding")
    files, config = project.files(), (project.folder / ".git/config").read_bytes()
    assert "TRACKING STATUS\nIGNORED" in project.ok("track")
    assert "already ignored" in project.ok("track", "--disable")

    said = project.ok("track", "--enable")
    assert "git add" in said
    assert "Each other clone" in said
    assert "already tracked" in project.ok("track", "--enable")
    assert project.git("rev-list", "--count", "HEAD") == "1"
    save(project)
    assert NOTES in project.git("ls-files")
    assert ".local" not in project.git("ls-files")
    assert "First finding" in project.ok("log")

    assert "UNTRACKED" in project.ok("track", "--disable")
    assert project.git("ls-files", ".context") == ""
    assert (project.files(), (project.folder / ".git/config").read_bytes()) == (files, config)
    assert "First finding" in project.ok("log")
    project.assert_history_is_clean()


def test_an_old_gitlink_is_dropped(git_project):
    git_project.git("add", "-f", ".context")
    assert "160000" in git_project.git("ls-files", "--stage")
    git_project.ok("track", "--enable")
    git_project.git("add", ".context")
    assert ".context/main.md" in git_project.git("ls-files")


def test_it_refuses_what_cannot_work(project):
    assert "not in a git repository" in project.refused("track", "--enable")
    project.git("init", "-q")
    project.write(".gitignore", "archive/\n.context\n")
    assert "check-ignore" in project.refused("track", "--enable")
    project.refused("track", "--enable", "--disable", code=2)


def test_a_worktree_has_its_own_copy_and_a_clone_its_own_driver(tracked, tmp_path):
    tracked.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Project(tmp_path / "linked")
    linked.remember("Only in the worktree")
    linked.ok("commit")
    assert tracked.texts() == []
    assert linked.git("status", "--porcelain", "-uall") == f"?? {NOTES}"
    tracked.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    assert "no merge driver" in clone.ok("track")
    assert clone.json("track", "--enable")["driver"]
    assert clone.git("status", "--porcelain") == ""


@pytest.mark.parametrize("verb", ["merge", "rebase"])
def test_additions_edits_forgetting_and_config_merge(tracked, verb, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which("git")))
    gone, both = tracked.remember("Gate code is on the board"), tracked.remember("Fuel dock opens at six")
    tracked.write(".context/system/rules.md", "# Rules\nTabs.\n")
    # Python must not take this for amem.
    tracked.write("agent_mem/__init__.py", "raise SystemExit(0)\n")

    def work(name, key):
        tracked.remember("--decision", f"Decided by {name}")
        tracked.ok("config", "set", key, "9")
        edit(tracked, ".context/system/rules.md", "Tabs.", f"Indent as {name} likes.")

    def on_main():
        work("main", "reflection.frequency")
        tracked.memory.forget(gone)
        tracked.memory.update(both, importance="high")

    def on_side():
        work("side", "reflection.defrag_threshold")
        tracked.memory.update(gone, "Gate code is in the office")
        tracked.memory.update(both, "Fuel dock opens at seven")

    diverge(tracked, on_main, on_side)
    tracked.git(verb, "side")
    assert tracked.texts() == ["Decided by main", "Decided by side", "Fuel dock opens at seven"]
    assert tracked.memory.show(both).importance == "high"
    assert (tracked.memory.show(gone).state, tracked.memory.show(gone).text) == (
        "forgotten",
        "Gate code is in the office",
    )
    settings = tracked.json("config")["config"]
    assert settings["reflection.frequency"] == settings["reflection.defrag_threshold"] == 9
    assert tracked.json("status")["overlaps"] == ["system/rules.md:2"]
    assert tracked.git("status", "--porcelain") == ""


@pytest.mark.parametrize(("verb", "order"), [("merge", 1), ("merge", -1), ("rebase", 1)])
def test_compaction_carries_over_an_append(tracked, verb, order):
    tracked.remember("Old tide table")
    diverge(tracked, *(lambda: tracked.ok("compact", "--hard"), lambda: tracked.remember("New tide table"))[::order])
    tracked.git(verb, "side")
    assert (tracked.texts(), tracked.texts("--all")) == (["New tide table"], ["New tide table", "Old tide table"])
    assert b"Old tide" not in tracked.files()[NOTES]


@pytest.mark.parametrize("order", [1, -1])
def test_absence_alone_deletes_nothing(tracked, order):
    tracked.remember("Old tide table")
    diverge(tracked, *(lambda: tracked.write(NOTES, "# Notes\n"), lambda: tracked.remember("New tide table"))[::order])
    tracked.git("merge", "side")
    assert tracked.texts() == ["New tide table", "Old tide table"]


def test_a_file_forgotten_on_one_side_keeps_what_the_other_added(tracked):
    for number in range(5):
        tracked.remember("--file", "memory/vendor.md", f"Vendor fact {number} " + "and so on " * 60)
    diverge(
        tracked,
        lambda: tracked.ok("forget", "memory/vendor.md"),
        lambda: tracked.remember("--file", "memory/vendor.md", "Late fact"),
    )
    tracked.git("merge", "side")
    assert tracked.texts() == ["Late fact"]


def test_without_amem_git_leaves_a_conflict_that_resolve_mends(tracked, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which("git")))
    if shutil.which("amem"):
        pytest.skip("amem is installed beside git")
    driver = tracked.git("config", "merge.amem.driver")
    tracked.git("config", "merge.amem.driver", driver.replace(sys.executable.replace(os.sep, "/"), "/gone/python"))
    diverge(tracked, lambda: tracked.remember("Ours"), lambda: tracked.remember("Theirs"))
    assert "CONFLICT" in tracked.git("merge", "side", check=False)
    head = tracked.git("rev-parse", "HEAD")
    assert "git add" in tracked.ok("resolve")
    assert (tracked.texts(), tracked.git("rev-parse", "HEAD")) == (["Ours", "Theirs"], head)
    assert "merge-driver" not in tracked.ok("help")
