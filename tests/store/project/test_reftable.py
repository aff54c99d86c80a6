"""A project whose repository keeps its refs in the reftable format."""

import pytest

from agent_mem.store.checkout import find_checkout
from agent_mem.store.project import repository, tracking
from agent_mem.store.project.other_repositories import read_notes, subjects_of_additions
from agent_mem.store.store import Store
from tests.harness import Project
from tests.ops.share.team import active_branch
from tests.store.remote import servers

new_git = servers.new_git


@pytest.fixture
def project(new_git, empty):
    empty.git("init", "-q", "-b", "main", "--ref-format=reftable")
    empty.ok("init", "--follow-git")
    empty.git("add", ".")
    empty.git("commit", "-qm", "Start")
    return empty


def store_of(project):
    return Store(str(project.store), str(project.folder))


def origin_of_new_entry(project, text):
    entry = project.json("show", project.remember(text))
    return entry.get("code_branch", ""), entry.get("code_commit", "")


def test_entries_get_their_branch_and_commit(project, tmp_path):
    first = project.git("rev-parse", "HEAD")[:8]
    assert origin_of_new_entry(project, "On main") == ("main", first)
    project.git("worktree", "add", "-qb", "side", tmp_path / "side")
    assert origin_of_new_entry(Project(tmp_path / "side"), "In a worktree") == ("side", first)
    project.git("switch", "-q", "--detach")
    project.git("commit", "--allow-empty", "-qm", "Second")
    assert origin_of_new_entry(project, "Detached") == ("", project.git("rev-parse", "HEAD")[:8])
    project.git("checkout", "-q", "--orphan", "unborn")
    assert origin_of_new_entry(project, "Before any commit") == ("unborn", "")


def test_memory_follows_the_branch_unless_it_is_the_default(project):
    project.git("switch", "-qc", "develop")
    assert active_branch(project) == "develop"
    project.git("update-ref", "refs/remotes/origin/develop", "HEAD")
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    assert active_branch(project) == "main"


def test_a_branchs_start_and_ancestry_are_known(project):
    first = project.git("rev-parse", "HEAD")
    project.git("switch", "-qc", "feature/x")
    project.git("commit", "--allow-empty", "-qm", "Second")
    checkout = find_checkout(str(project.folder))
    second = checkout.commit_of("refs/heads/feature/x")
    assert (checkout.start_of("feature/x"), second) == (first, project.git("rev-parse", "HEAD"))
    assert repository.reachable_from(checkout, [first], [first, second]) == [first]


@pytest.mark.parametrize("dulwich_can_read_it", [True, False])
def test_an_ignored_store_is_told_from_a_tracked_one(dulwich_can_read_it, project, monkeypatch):
    if not dulwich_can_read_it:
        monkeypatch.setattr(repository, "Repo", None)
    store = store_of(project)
    assert not repository.visible_to_project(store) and not repository.in_project_index(store)
    project.ok("track", "--enable")
    project.git("add", ".")
    assert repository.visible_to_project(store) and repository.in_project_index(store)
    head = project.git("rev-parse", "HEAD")
    assert repository.reachable_from(store.checkout, [head], [head]) == [head]


def test_the_importers_can_read_it(project):
    project.write("entries/a.md", "Text\n")
    project.git("add", ".")
    project.git("commit", "-qm", "Add a")
    project.git("notes", "--ref", "mem", "add", "-m", "Noted")
    assert [note.data for note in read_notes(str(project.folder), "refs/notes/mem")] == [b"Noted\n"]
    assert subjects_of_additions(str(project.folder), "entries") == {"a.md": "Add a"}


def test_without_git_an_entry_is_saved_with_no_origin(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert origin_of_new_entry(project, "Tides turn") == ("", "")


def test_no_command_from_the_projects_config_runs(project, tmp_path):
    project.ok("track", "--enable")
    project.git("add", ".")
    for key in ("core.fsmonitor", "core.pager", "gpg.program", "hook.x.command"):
        project.git("config", key, f"touch {tmp_path}/ran #")
    project.git("config", "hook.x.event", "post-index-change")
    project.remember("Tides turn")
    assert not tracking.ever_had(store_of(project), "memory/none.md")
    project.ok("track", "--disable")
    assert not (tmp_path / "ran").exists()


def test_a_branch_lands_when_its_commits_reach_main(project):
    project.git("switch", "-qc", "feature/x")
    project.remember("Learnt on the branch")
    project.git("switch", "-q", "main")
    assert project.json("snapshot")["landed"] == []
    project.git("switch", "-q", "feature/x")
    project.git("commit", "--allow-empty", "-qm", "Work")
    project.git("switch", "-q", "main")
    assert project.json("snapshot")["landed"] == []
    project.git("merge", "-q", "feature/x")
    assert project.json("snapshot")["landed"] == ["feature/x"]


def test_git_is_not_asked_again_until_a_ref_changes(project, monkeypatch):
    expected = origin_of_new_entry(project, "First")
    monkeypatch.delattr("subprocess.run")
    assert origin_of_new_entry(project, "Second") == expected
