"""With `branches.follow_git`, the memory branch follows the project's."""

import pytest

from tests.harness import Project
from tests.ops.share.team import Team, active_branch, branch_states


@pytest.fixture
def following(git_project):
    git_project.ok("init", "--follow-git")
    return git_project


def work_on(project, branch):
    project.git("switch", "-qc", branch)
    project.git("commit", "--allow-empty", "-qm", f"Work on {branch}")
    project.remember(f"Learnt on {branch}")


def landed(project):
    return project.json("snapshot")["landed"]


def test_memory_follows_the_code_branch_and_inherits_main(following):
    following.remember("On main")
    following.git("switch", "-qc", "idle")
    before = following.files()
    assert (active_branch(following), following.texts()) == ("idle", ["On main"])
    assert following.files() == before
    work_on(following, "feature/x")
    assert following.texts() == ["Learnt on feature/x", "On main"]
    following.git("switch", "-q", "--detach")
    assert active_branch(following) == "main"
    following.git("switch", "-q", "main")
    assert following.texts() == ["On main"]


@pytest.mark.parametrize("how", ["merge", "squash"])
def test_the_snapshot_says_when_code_has_landed(following, how):
    work_on(following, "feature/x")
    following.git("switch", "-q", "main")
    assert landed(following) == []
    if how == "merge":
        following.git("merge", "-q", "feature/x")
    else:
        following.git("branch", "-D", "feature/x")
    assert "awaits `amem merge feature/x`" in following.ok("snapshot")
    following.ok("merge", "feature/x")
    assert (landed(following), following.texts()) == ([], ["Learnt on feature/x"])


def test_a_branch_with_no_commit_of_its_own_has_not_landed(following):
    following.git("switch", "-qc", "young")
    following.remember("Early thought")
    assert landed(following) == []


def test_a_teammates_branch_that_was_never_here_has_not_landed(following, tmp_path, monkeypatch):
    team = Team(tmp_path)
    following.git("clone", "-q", ".", tmp_path / "bo")
    work_on(following, "feature/x")
    following.ok("push", "--remote", team.remote)
    monkeypatch.setenv("AMEM_AUTHOR", "Bo")
    bo = team.clone("bo")
    assert landed(bo) == []
    following.git("branch", "-f", "main", "feature/x")
    bo.git("fetch", "-q")
    assert landed(bo) == ["feature/x"]
    bo.git("switch", "-qc", "own")
    assert active_branch(bo) == "own"


def test_any_name_that_git_allows_gets_a_branch_of_its_own(following):
    names = ["fix#12(a)", "archive/branch-old", "nul", "横" * 70, "x" * 70 + "-1", "x" * 70 + "-2"]
    for name in names:
        following.git("switch", "-qc", name)
        following.remember(f"Learnt on {name}")
        assert following.texts() == [f"Learnt on {name}"]
    following.git("switch", "-q", "main")
    for name in set(branch_states(following)) - {"main"}:
        following.ok("merge", name)
    assert following.texts() == sorted(f"Learnt on {name}" for name in names)


@pytest.mark.parametrize("ending", [["merge"], ["branch", "--delete"]])
def test_a_side_branch_ends_back_on_the_followed_one(following, ending):
    work_on(following, "topic")
    following.ok("branch", "aside")
    assert active_branch(following) == "aside"
    following.ok(*ending, "aside")
    assert active_branch(following) == "topic"


def test_a_switch_holds_only_on_its_code_branch(following):
    work_on(following, "one")
    following.ok("switch", "main")
    assert active_branch(following) == "main"
    following.git("switch", "-qc", "two")
    assert active_branch(following) == "two"


def test_memory_outlives_its_worktree_and_code_branch(following, tmp_path):
    following.git("worktree", "add", "-qb", "agent/1", tmp_path / "linked")
    Project(tmp_path / "linked").remember("From the worktree")
    following.git("worktree", "remove", tmp_path / "linked")
    following.git("branch", "-D", "agent/1")
    assert (following.texts(), landed(following)) == ([], ["agent/1"])
    following.ok("merge", "agent/1")
    assert [entry["code_branch"] for entry in following.entries()] == ["agent/1"]
