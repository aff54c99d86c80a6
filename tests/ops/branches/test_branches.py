"""Making, switching, listing, comparing and deleting branches."""

import pytest

from tests.harness import Project
from tests.ops.share.team import active_branch, branch_states


def test_a_branch_is_made_listed_and_left(project):
    assert "BRANCHED: feature/x" in project.ok("branch", "feature/x", "Try", "the", "cache")
    folder = project.store / "branches/feature%2Fx"
    assert sorted(path.name for path in folder.iterdir()) == ["commits.md", "purpose.md", "trace.md"]
    assert "* feature/x — Try the cache" in project.ok("branches")
    assert "SWITCHED: feature/x → main" in project.ok("switch", "main")
    project.ok("branch", "other", "--no-switch")
    assert "* main (default)" in project.ok("branches")


def test_bad_names_change_nothing(project):
    project.ok("branch", "taken")
    unsafe = ("../x", "a/../b", "/x", ".git", "a b", "-x", "", "a//b", "a%2Fb", "a;b", "x.", "a\\b", "a\nb", "x" * 300)
    for name in (*unsafe, "CON", "nul.txt", "archive/branch-x"):
        assert "Invalid branch name" in project.refused("branch", "--", name), name
    for name in ("taken", "Taken", "main", "MAIN"):
        assert "already exists" in project.refused("branch", name)
    for command in (["switch"], ["diff"], ["merge"], ["branch", "--delete"]):
        assert "not found" in project.refused(*command, "nope")
        assert "Usage" in project.refused(*command, code=2)
    for command in (["diff"], ["merge"], ["branch", "--delete"]):
        assert "main" in project.refused(*command, "main")


def test_a_branch_sees_main_and_main_does_not_see_the_branch(project):
    port, tide = project.remember("Use port 8080"), project.remember("Tides are hourly")
    project.ok("branch", "x")
    project.remember("Only here")
    project.ok("update", port, "Use port 9090")
    project.ok("forget", tide)
    project.remember("--branch", "main", "Later on main")
    assert project.texts() == ["Later on main", "Only here", "Use port 9090"]
    assert project.texts("--branch", "main") == ["Later on main", "Tides are hourly", "Use port 8080"]
    assert branch_states(project)["x"]["unmerged"] == 3


def test_the_flag_comes_before_the_variable_and_that_before_the_choice(project, monkeypatch):
    for name in ("flag", "variable", "choice"):
        project.ok("branch", name)
    monkeypatch.setenv("AMEM_BRANCH", "variable")
    assert project.json("remember", "One")["branch"] == "variable"
    assert project.json("remember", "Two", "--branch", "flag")["branch"] == "flag"
    assert "AMEM_BRANCH" in project.run("switch", "main").err


def test_diff_tells_files_and_entries_and_writes_nothing(project):
    port = project.remember("--decision", "Use port 8080")
    project.remember("--pattern", "Only on main")
    project.ok("branch", "x")
    assert project.ok("diff", "x") == "DIFF: main ↔ x\nNo differences found.\n"
    project.ok("update", port, "Use port 9090")
    project.ok("write", "memory/design.md", "--content", "# Design\n\nQueues.\n")
    project.ok("commit", "Milestone")
    before, shown = project.files(), project.ok("diff", "x", "--verbose")
    assert "+ memory/design.md (new, 3 lines)" in shown
    assert f"~ Use port 9090 [{port}]\n    was: Use port 8080" in shown
    assert "patterns.md" not in shown
    assert "commits.md" not in shown
    assert project.files() == before


def test_commit_adds_a_milestone_once(project):
    project.ok("branch", "x")
    project.remember("A finding")
    project.ok("commit", "Half way")
    assert "No changes" in project.ok("commit", "Half way")
    assert (project.store / "branches/x/commits.md").read_text().count("Half way") == 1


@pytest.mark.parametrize("way_back", ["undo", "restore"])
def test_a_deleted_branch_comes_back_whole(project, way_back):
    project.ok("branch", "feature/x", "Why")
    project.remember("Unmerged\nin two lines")
    before = project.files()
    deleted = project.json("branch", "--delete", "feature/x")
    assert deleted["unmerged"] == 1
    assert (list(branch_states(project)), project.texts()) == (["main"], [])
    project.ok(way_back, *[deleted["archive"]] * (way_back == "restore"))
    assert project.files() == before
    project.assert_history_is_clean()


def test_a_name_can_be_used_and_deleted_twice_in_a_day(project):
    for text in ("First try", "Second try"):
        project.ok("branch", "x")
        project.remember(text)
        assert project.texts() == [text]
        project.ok("branch", "--delete", "x")
    assert project.texts("--all") == ["First try", "Second try"]


def test_deleting_a_branch_spares_those_named_below_it(project):
    for name in ("a/b", "a"):
        project.ok("branch", name)
        project.remember(f"On {name}")
    project.ok("branch", "--delete", "a")
    assert project.texts("--branch", "a/b") == ["On a/b"]


def test_each_worktree_has_its_own_active_branch(git_project, tmp_path):
    git_project.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Project(tmp_path / "linked")
    linked.ok("branch", "there")
    git_project.ok("branch", "here")
    linked.remember("From the linked one")
    assert (active_branch(git_project), active_branch(linked)) == ("here", "there")
    git_project.ok("merge", "there")
    assert (active_branch(git_project), active_branch(linked)) == ("main", "there")
    git_project.ok("branch", "--delete", "there")
    result = linked.run("export")
    assert "From the linked one" in result.out
    assert "is gone" in result.err


def test_a_name_deleted_twice_in_one_day_restores_the_later_branch(project):
    for purpose in ("first", "second"):
        project.ok("branch", "x", purpose)
        project.ok("branch", "--delete", "x")
    project.ok("restore", "x")
    assert project.json("branches")["branches"][1]["purpose"] == "second"
