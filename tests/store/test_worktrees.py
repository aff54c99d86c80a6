import pytest

from tests.harness import Project


def add_worktree(project, place):
    project.git("worktree", "add", "-q", "-b", "feature", place)
    return Project((project.folder / place).resolve())


@pytest.mark.parametrize("place", ["../linked", ".worktrees/linked"])
def test_worktrees_share_one_store_and_record_their_own_code_branch(git_project, place):
    linked = add_worktree(git_project, place)
    Project(linked.folder / "src/deep").remember("From the linked one")
    git_project.remember("From the main one")
    assert linked.texts() == git_project.texts() == ["From the linked one", "From the main one"]
    assert [entry.code_branch for entry in git_project.memory.search("linked")] == ["feature"]
    assert not linked.store.exists()


def test_memory_outlives_the_worktree_that_ran_init(empty):
    empty.git("init", "-q")
    empty.git("commit", "-qm", "Start", "--allow-empty")
    linked = add_worktree(empty, "../linked")
    linked.ok("init")
    linked.remember("Tides are in metres")
    empty.git("worktree", "remove", "--force", linked.folder)
    assert empty.texts() == ["Tides are in metres"]
    assert empty.git("status", "--porcelain", "--", ".context") == ""


def test_init_in_a_second_worktree_makes_no_second_store(git_project):
    linked = add_worktree(git_project, "../linked")
    assert "already exists" in linked.ok("init")
    assert not linked.store.exists()


def test_a_clone_does_not_share_the_store(git_project):
    git_project.git("clone", "-q", ".", "../clone")
    assert "No .context/ found" in Project(git_project.folder.parent / "clone").refused("status")
